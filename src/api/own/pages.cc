#include "api/own/pages.h"

#include "aws/arn.h"
#include "queue/queue.h"
#include "queue/selection.h"

namespace nixie::api::own {

Reply<queue::BrowsePage> read_page(Call& call, PageRequest request) {
  if (request.ref) {
    const auto ref = queue::parse_ref(*request.ref, request.name);
    NIXIE_CO_TRY(ref);
    request.cursor = {ref->queue, ref->sequence, ref->sequence + 1};
  }
  queue::BrowsePage page;
  auto read = call.on_queue(request.name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    if (request.ref && request.cursor->queue != queue.id) return {};
    auto browsed = browse(queue, request.cursor, request.most, request.phases, turn.now);
    NIXIE_TRY(browsed);
    page = std::move(*browsed);
    return {};
  });
  NIXIE_CO_TRY(co_await read);
  auto background = call.in_background();
  co_await background;
  co_return page;
}

DecodedLetter::DecodedLetter(const queue::Snapshot& snapshot, const queue::Message& message,
                             std::chrono::seconds retention)
    : content_(queue::Content::decode(message.content)),
      id_(message.id.text()),
      view_{.id = id_,
            .body = content_.body,
            .attributes = content_.attributes,
            .group = content_.group_id,
            .receives = snapshot.receive_count,
            .sent = snapshot.sent_at,
            .expires = snapshot.sent_at + retention} {
  if (!message.death) return;
  view_.source = triage::source_name(message.death->source_arn);
  view_.died = message.death->died_at;
  view_.reason = name_of(message.death->reason);
  for (const queue::Attempt& attempt : message.death->attempts) {
    if (!attempt.error.empty()) view_.error = attempt.error;
  }
}

aws::Result<queue::QueueName> SourceScope::queue(const Call& call) const {
  if (source_arn && !aws::Arn::parse(*source_arn))
    return aws::invalid_value("SourceArn", *source_arn, "It is not an ARN.");
  return call.queue_at(queue_url);
}

}  // namespace nixie::api::own
