// ReceiveMessage.
#include "queue/receive.h"

#include "api/services.h"
#include "api/sqs/received.h"
#include "queue/queue.h"
#include "queue/receipt_handle.h"

namespace nixie::api::sqs {
namespace {

struct Request {
  std::string queue_url;
  std::optional<std::int64_t> max_messages;
  std::optional<std::int64_t> wait_seconds;
  std::optional<std::int64_t> visibility_seconds;
  std::optional<std::string> attempt_id;
  AttributeChoice choice;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("MaxNumberOfMessages", max_messages);
    field("WaitTimeSeconds", wait_seconds);
    field("VisibilityTimeout", visibility_seconds);
    field("ReceiveRequestAttemptId", attempt_id);
    // Both add to one list.
    field(aws::Name{"AttributeNames", "AttributeName"}, choice.system);
    field(aws::Name{"MessageSystemAttributeNames", "MessageSystemAttributeName"}, choice.system);
    field(aws::Name{"MessageAttributeNames", "MessageAttributeName"}, choice.user);
  }
};

struct Delivery {
  std::string handle;
  ShownMessage message;

  void describe(auto& field) {
    field("ReceiptHandle", handle);
    message.describe(field);
  }
};

struct Deliveries {
  std::vector<Delivery> messages;

  void describe(auto& field) { field(aws::Name{"Messages", "Message"}, messages); }
};

Reply<Deliveries> receive_message(Call& call, Request& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(check_between("MaxNumberOfMessages", request.max_messages, 1, aws::max_batch_entries));
  NIXIE_CO_TRY(check_token("ReceiveRequestAttemptId", request.attempt_id));
  const auto wait = seconds_up_to("WaitTimeSeconds", request.wait_seconds, queue::max_wait_time);
  NIXIE_CO_TRY(wait);
  const auto visibility = seconds_up_to("VisibilityTimeout", request.visibility_seconds, queue::max_visibility_timeout);
  NIXIE_CO_TRY(visibility);

  const queue::ReceiveOptions options{static_cast<std::size_t>(request.max_messages.value_or(1)), *visibility,
                                      request.attempt_id.value_or("")};
  std::vector<queue::Snapshot> snapshots;
  queue::QueueId id{};
  auto received = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    const shard::Next poll{
        .again_after_departures = true, .poll_for = wait->value_or(queue.config.wait_time), .queue = queue.id};
    auto found = receive(queue, options, turn);
    // At the limit of messages in flight, a long poll just waits.
    const auto* error = found ? nullptr : std::get_if<aws::Error>(&found.error());
    if (error != nullptr && error->code == aws::Code::over_limit && poll.poll_for.count() > 0) return poll;
    NIXIE_TRY(found);
    id = queue.id;
    snapshots = std::move(*found);
    return snapshots.empty() ? poll : shard::Next();
  });
  NIXIE_CO_TRY(co_await received);

  // Messages have left the processor's cache while they waited, and fetching them together overlaps the delays.
  for (const queue::Snapshot& snapshot : snapshots) __builtin_prefetch(snapshot.chunk->data() + snapshot.offset);
  Deliveries reply;
  reply.messages.reserve(snapshots.size());
  for (const queue::Snapshot& snapshot : snapshots) {
    reply.messages.push_back({queue::ReceiptHandle{id, snapshot.sequence, snapshot.receive_count}.text(*name),
                              ShownMessage(snapshot, snapshot.message(), name->is_fifo(), request.choice)});
  }
  co_return reply;
}

}  // namespace

void add_receive(Actions& actions) {
  actions.add<receive_message>("ReceiveMessage");
}

}  // namespace nixie::api::sqs
