#include "api/sqs/received.h"

#include <algorithm>

namespace nixie::api::sqs {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern == "All" || pattern == "*") return true;
  return pattern.ends_with(".*") ? name.starts_with(pattern.substr(0, pattern.size() - 2)) : name == pattern;
}

bool is_chosen(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace

ShownMessage::ShownMessage(const queue::Snapshot& snapshot, const queue::Message& message, bool fifo,
                           const AttributeChoice& choice)
    : chunk(snapshot.chunk), id(message.id.text()) {
  queue::Content content = queue::Content::decode(message.content);
  body = content.body;
  body_md5 = to_hex(content.body_md5);
  std::erase_if(content.attributes, [&](const auto& attribute) { return !is_chosen(choice.user, attribute.name); });
  if (!content.attributes.empty()) attributes_md5 = aws::md5_of(content.attributes);
  attributes = to_wire(std::move(content.attributes));

  if (choice.system.empty()) return;
  system_attributes.reserve(9);
  const auto offer = [&](std::string_view name, std::string_view value) {
    if (!value.empty() && is_chosen(choice.system, name)) system_attributes.emplace_back(name, value);
  };
  offer("SenderId", account_id);
  offer("SentTimestamp", std::to_string(epoch_millis(snapshot.sent_at)));
  offer("ApproximateReceiveCount", std::to_string(snapshot.receive_count));
  if (snapshot.receive_count > 0) {
    offer("ApproximateFirstReceiveTimestamp", std::to_string(epoch_millis(snapshot.first_received_at)));
  }
  offer("MessageGroupId", content.group_id);
  if (fifo) {
    offer("MessageDeduplicationId", message.death ? id : content.deduplication_id);
    offer("SequenceNumber", sequence_number_of(snapshot.sequence));
  }
  if (message.death) offer("DeadLetterQueueSourceArn", message.death->source_arn);
  offer("AWSTraceHeader", content.trace_header);
}

std::string sequence_number_of(queue::Sequence sequence) {
  return std::to_string(10'000'000'000'000'000'000ULL + sequence);
}

}  // namespace nixie::api::sqs
