#include "queue/send.h"

#include <algorithm>

#include "base/digest.h"
#include "queue/advance.h"
#include "queue/overflow.h"
#include "queue/queue.h"
#include "queue/replay.h"

namespace nixie::queue {
namespace {

using aws::Code;

// Two groups that share a hash would only wait for each other.
std::uint64_t group_of(const Queue& queue, std::string_view content) {
  const std::string_view id = Content::group_id_of(content);
  return id.empty() ? 0 : hash64(id, std::to_underlying(queue.id)) | 1;
}

// Derived, so that a deduplication entry need only hold the sequence.
Uuid message_id(const Queue& queue, Sequence sequence) {
  return Uuid::derive(std::to_underlying(queue.id), sequence);
}

// The earlier send that `content` repeats. If there is none, remembers it as the queue's next message.
std::optional<Sequence> deduplicate(Queue& queue, const Content& content, Timestamp now) {
  const QueueConfig& config = queue.config;
  const auto key_in_scope = [&](bool per_group) {
    return DeduplicationKey::of(per_group ? content.group_id : "", content.deduplication_id);
  };
  const DeduplicationKey key = key_in_scope(config.deduplicate_per_group);
  auto earlier = queue.deduplication.find(key, now);
  // An id keeps the scope that it was accepted under, which a recent change of attributes may have replaced.
  if (!earlier && config.modified_at != config.created_at && now < config.modified_at + deduplication_period) {
    earlier = queue.deduplication.find(key_in_scope(!config.deduplicate_per_group), now);
  }
  if (!earlier) queue.deduplication.remember(key, queue.backlog.next_sequence(), now);
  return earlier;
}

// The content is that of `message`. One that comes back from a dead-letter queue is never a duplicate.
Sent send_one(Queue& queue, const Outgoing& outgoing, Message message, Timestamp now) {
  if (queue.config.fifo && message.redrives == 0) {
    if (const auto earlier = deduplicate(queue, Content::decode(message.content), now)) {
      queue.counters.note(Measure::deduplicated);
      return {message_id(queue, *earlier), *earlier};
    }
  }
  queue.counters.note(Measure::sent, static_cast<double>(outgoing.size));
  Slot slot{.group = group_of(queue, message.content), .sent_at = now};
  const auto delay = queue.config.fifo ? queue.config.delay : outgoing.delay.value_or(queue.config.delay);
  if (delay.count() > 0) {
    slot.phase = Phase::delayed;
    slot.hidden_until = now + delay;
  }
  message.id = message_id(queue, queue.backlog.next_sequence());
  return {message.id, queue.backlog.append(std::move(slot), message, now).sequence};
}

// Forgetting the old ones only when there is a new one costs a busy queue no writes.
void note_origin(Queue& queue, std::string_view arn, Timestamp now) {
  if (queue.origins.all().contains(arn)) return;
  if (queue.backlog.depth(now).total() == 0 && queue.commons.outbox.idle()) queue.origins.clear();
  queue.origins.add(arn);
}

}  // namespace

aws::Result<std::vector<std::expected<Sent, TooLarge>>> send(Queue& queue, std::span<const Outgoing> messages,
                                                             Turn& turn) {
  const QueueConfig& config = queue.config;
  if (!config.content_based_deduplication && std::ranges::any_of(messages, &Outgoing::deduplicated_by_content)) {
    return aws::error(Code::invalid_parameter_value,
                      "The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId "
                      "provided explicitly");
  }
  if (queue.commons.disk_nearly_full) {
    return aws::error(Code::service_unavailable,
                      "The server's disk is nearly full, so {} takes no new messages. Receives and deletes still work. "
                      "Free some space or drain a queue.",
                      queue.name.name());
  }
  if (queue.commons.changes.value_bytes() >= queue.commons.limits.batch_bytes) {
    return aws::error(Code::request_throttled,
                      "Messages are arriving faster than the server can store them. Try again.");
  }
  if (queue.deduplication.size() >= queue.commons.limits.deduplication_ids) {
    return aws::error(Code::request_throttled,
                      "The queue {} has accepted {} messages in five minutes, which is the limit.", queue.name.name(),
                      queue.commons.limits.deduplication_ids);
  }
  advance(queue, turn.now);
  std::vector<std::expected<Sent, TooLarge>> results;
  results.reserve(messages.size());
  for (const Outgoing& outgoing : messages) {
    if (outgoing.size > config.max_message_bytes) {
      results.emplace_back(std::unexpect, TooLarge{config.max_message_bytes});
    } else {
      results.emplace_back(send_one(queue, outgoing, {.content = outgoing.content}, turn.now));
    }
  }
  // If this needs a read, upkeep takes over.
  (void)shed_overflow(queue, turn);
  return results;
}

bool notify(Queue& queue, Message message, Timestamp now) {
  const std::size_t size = Content::size_of(message.content);
  if (size > queue.config.max_message_bytes) return false;
  send_one(queue, {.size = size}, std::move(message), now);
  return true;
}

void arrive(Queue& queue, Traveller traveller, Timestamp now) {
  Message& message = traveller.message;
  if (message.id == Uuid()) message.id = message_id(queue, queue.backlog.next_sequence());
  Slot slot{.group = group_of(queue, message.content),
            .sent_at = traveller.sent_at == Timestamp() ? now : traveller.sent_at,
            .first_received_at = traveller.first_received_at,
            .receive_count = traveller.receive_count};
  // As on AWS, what SNS and Lambda send counts as sent, even to a dead-letter queue. What a queue gives up does not.
  if (!message.death || !message.death->source_arn.contains(":sqs:"))
    queue.counters.note(Measure::sent, static_cast<double>(Content::size_of(message.content)));
  if (message.death) {
    queue.counters.note(Measure::dead_letters_arrived);
    note_origin(queue, message.death->source_arn, now);
    slot.replays = std::min<std::uint32_t>(message.replays, Slot::no_replay);
    // Its count has come with it, and would otherwise send it straight on down a chain of dead-letter queues.
    slot.owed_delivery = true;
  }
  schedule_replay(queue, queue.backlog.append(std::move(slot), message, now));
}

}  // namespace nixie::queue
