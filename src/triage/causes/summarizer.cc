#include "triage/causes/summarizer.h"

#include <algorithm>
#include <iterator>

#include "triage/causes/error_groups.h"
#include "triage/causes/payload_groups.h"
#include "triage/causes/timeline.h"

namespace nixie::triage {

struct Summarizer::State {
  Names names;
  Tally all;
  ErrorGroups errors;
  PayloadGroups payloads;
  TimelineBuilder times;
};

Summarizer::Summarizer() : state_(std::make_unique<State>()) {}
Summarizer::Summarizer(Summarizer&&) noexcept = default;
Summarizer& Summarizer::operator=(Summarizer&&) noexcept = default;
Summarizer::~Summarizer() = default;

void Summarizer::add(const DeadLetter& letter) {
  const OpenedLetter opened(letter);
  const Facts facts = state_->names.facts_of(letter);
  state_->all.add(facts);
  if (facts.time != never) state_->times.add(facts.time);
  if (opened.error().empty()) {
    state_->payloads.add(opened, facts);
  } else {
    state_->errors.add(opened, facts);
  }
}

Report Summarizer::report() const {
  const auto& [names, all, errors, payloads, times] = *state_;
  Report report{all.count(), all.complete({}, names).sources, errors.causes(names), times.timeline()};
  std::ranges::move(payloads.causes(names, !errors.empty()), std::back_inserter(report.causes));
  return report;
}

}  // namespace nixie::triage
