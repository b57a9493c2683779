#include "triage/causes/tally.h"

#include <algorithm>

#include "base/text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_names = 250;
constexpr std::size_t max_name_bytes = 256;
constexpr std::size_t max_sample_bytes = 1024;

void raise(std::vector<std::uint64_t>& counts, std::size_t number, std::uint64_t by) {
  if (number >= counts.size()) counts.resize(number + 1);
  counts[number] += by;
}

}  // namespace

Facts Names::facts_of(const DeadLetter& letter) {
  return {letter.died.value_or(letter.sent.value_or(never)), letter.expires.value_or(never), number_of(letter.source),
          number_of(letter.reason)};
}

std::uint16_t Names::number_of(std::string_view name) {
  name = truncate_utf8(name, max_name_bytes);
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  if (numbers_.size() > max_names) name = "(others)";
  return numbers_.emplace(name, numbers_.size()).first->second;
}

std::vector<Share> Names::shares(const std::vector<std::uint64_t>& counts) const {
  std::vector<Share> shares;
  for (const auto& [name, number] : numbers_) {
    if (number < counts.size() && counts[number] > 0) shares.push_back({as_utf8(name), counts[number]});
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::count);
  return shares;
}

void Tally::add(const Facts& facts) {
  ++count_;
  first_ = std::min(first_, facts.time);
  if (facts.time != never) last_ = std::max(last_, facts.time);
  expires_ = std::min(expires_, facts.expires);
  raise(sources_, facts.source, 1);
  if (facts.reason != 0) raise(reasons_, facts.reason, 1);
}

void Tally::add(const Tally& other) {
  count_ += other.count_;
  first_ = std::min(first_, other.first_);
  last_ = std::max(last_, other.last_);
  expires_ = std::min(expires_, other.expires_);
  for (std::size_t i = 0; i < other.sources_.size(); ++i) raise(sources_, i, other.sources_[i]);
  for (std::size_t i = 0; i < other.reasons_.size(); ++i) raise(reasons_, i, other.reasons_[i]);
}

Cause Tally::complete(Cause cause, const Names& names) const {
  cause.count = count_;
  if (first_ != never) {
    cause.first = first_;
    cause.last = last_;
  }
  if (expires_ != never) cause.expires = expires_;
  cause.sources = names.shares(sources_);
  cause.reasons = names.shares(reasons_);
  return cause;
}

Sample sample_of(const OpenedLetter& opened) {
  const auto start = [](std::string_view text) { return as_utf8(truncate_utf8(text, max_sample_bytes)); };
  Sample sample{start(opened.letter().id), start(opened.payload()), opened.payload().size() > max_sample_bytes};
  if (!opened.error().empty()) sample.error = start(opened.error());
  return sample;
}

}  // namespace nixie::triage
