#include "queue/system_attributes.h"

namespace nixie::queue {

SystemAttributes system_attributes_of(const Snapshot& snapshot, const Message& message, const Content& content,
                                      bool fifo, std::string_view sender_id) {
  SystemAttributes attributes;
  attributes.reserve(9);
  const auto offer = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) attributes.emplace_back(name, value);
  };
  offer("SenderId", sender_id);
  offer("SentTimestamp", std::to_string(epoch_millis(snapshot.sent_at)));
  offer("ApproximateReceiveCount", std::to_string(snapshot.receive_count));
  if (snapshot.receive_count > 0) {
    offer("ApproximateFirstReceiveTimestamp", std::to_string(epoch_millis(snapshot.first_received_at)));
  }
  offer("MessageGroupId", content.group_id);
  if (fifo) {
    offer("MessageDeduplicationId", message.death ? message.id.text() : std::string(content.deduplication_id));
    offer("SequenceNumber", sequence_number_of(snapshot.sequence));
  }
  // AWS names no source for the dead letter of a subscription or a function.
  if (message.death && QueueName::from_arn(message.death->source_arn))
    offer("DeadLetterQueueSourceArn", message.death->source_arn);
  offer("AWSTraceHeader", content.trace_header);
  return attributes;
}

std::string sequence_number_of(Sequence sequence) {
  return std::to_string(10'000'000'000'000'000'000ULL + sequence);
}

}  // namespace nixie::queue
