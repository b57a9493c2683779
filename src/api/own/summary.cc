// SummarizeMessages.
#include <semaphore>

#include "api/own/pages.h"
#include "api/services.h"
#include "triage/causes/summarizer.h"

namespace nixie::api::own {
namespace {

constexpr std::ptrdiff_t most_summaries_at_once = 8;

void summarize(triage::Summarizer& summarizer, const queue::BrowsePage& page, const SourceScope& scope) {
  for (const queue::Browsed& browsed : page.messages) {
    const queue::Message message = browsed.snapshot.message();
    if (scope.includes(message)) summarizer.add(DecodedLetter(browsed.snapshot, message, page.retention).view());
  }
}

Reply<aws::RawJson> summarize_messages(Call& call, SourceScope& scope) {
  const auto name = scope.queue(call);
  NIXIE_CO_TRY(name);
  static std::counting_semaphore<> places(most_summaries_at_once);
  if (!places.try_acquire()) {
    co_return aws::error(aws::Code::request_throttled, "{} summaries are running, which is the limit. Try again.",
                         most_summaries_at_once);
  }
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> place(
      &places, [](std::counting_semaphore<>* taken) { taken->release(); });

  triage::Summarizer summarizer;
  PageRequest next{*name};
  do {
    auto read = read_page(call, next);
    const auto page = co_await read;
    NIXIE_CO_TRY(page);
    summarize(summarizer, *page, scope);
    next.cursor = page->rest;
    if (next.cursor && *call.request.abandoned)
      co_return aws::error(aws::Code::request_throttled, "The client hung up.");
  } while (next.cursor);
  co_return aws::RawJson{to_json(summarizer.report())};
}

}  // namespace

void add_summary(Actions& actions) {
  actions.add<summarize_messages>("SummarizeMessages");
}

}  // namespace nixie::api::own
