// Publish and PublishBatch.
#include <algorithm>

#include "api/sns/shapes.h"
#include "api/sqs/batch.h"
#include "base/byte_order_mark.h"
#include "base/digest.h"
#include "queue/system_attributes.h"
#include "topic/fan_out.h"

namespace nixie::api::sns {
namespace {

using aws::Code;
using topic::Publication;

constexpr std::size_t max_published_attributes = 100;

struct PublishEntry {
  static constexpr std::string_view request_name = "PublishBatchRequestEntry";

  std::string id;
  std::string message;
  std::optional<std::string> subject;
  std::optional<std::string> structure;
  sqs::AttributeValues attributes;
  std::optional<std::string> group_id;
  std::optional<std::string> deduplication_id;

  void describe(auto& field) {
    field("Id", id);
    field("Message", message);
    field("Subject", subject);
    field("MessageStructure", structure);
    field("MessageAttributes", attributes);
    field("MessageGroupId", group_id);
    field("MessageDeduplicationId", deduplication_id);
  }
};

struct PublishRequest {
  std::string topic_arn;
  std::string target_arn;
  std::string phone_number;
  PublishEntry entry;

  void describe(auto& field) {
    field("TopicArn", topic_arn);
    field("TargetArn", target_arn);
    field("PhoneNumber", phone_number);
    entry.describe(field);
  }
};

struct PublishBatchRequest : sqs::BatchRequest<PublishEntry> {
  std::string topic_arn;

  void describe(auto& field) {
    field("TopicArn", topic_arn);
    field("PublishBatchRequestEntries", entries);
  }
};

struct Published {
  std::optional<std::string> entry_id;
  std::string message_id;
  std::optional<std::string> sequence_number;

  Published(const Publication& publication, std::string_view topic_arn) : message_id(publication.id.text()) {
    if (topic_arn.ends_with(".fifo")) sequence_number = queue::sequence_number_of(publication.sequence);
  }

  void describe(auto& field) {
    field("Id", entry_id);
    field("MessageId", message_id);
    field("SequenceNumber", sequence_number);
  }
};

// As on AWS, a bad entry fails the whole call.
struct PublishedBatch {
  std::vector<Published> successful;
  std::vector<sqs::FailedEntry> failed;

  void describe(auto& field) {
    field("Successful", successful);
    field("Failed", aws::EvenIfEmpty{failed});
  }
};

// As on AWS, members that name no protocol or hold no text are passed over. Of two with one name, the last counts.
aws::Result<std::vector<Publication::Version>> versions_of(PublishEntry& entry) {
  std::vector<Publication::Version> versions(1);
  if (!entry.structure) {
    versions.front().text = std::move(entry.message);
    return versions;
  }
  if (!equal_ignoring_case(*entry.structure, "json"))
    return invalid_parameter("MessageStructure Reason: It can only be json.");
  const auto document = aws::parse_json(std::string(without_byte_order_mark(entry.message)));
  if (!document) return invalid_parameter("Message Structure - JSON message body failed to parse");
  for (const aws::Node& member : document->children) {
    if (member.kind != aws::Node::Kind::text || member.text.empty()) continue;
    const auto protocol = topic::protocol_named(member.name);
    if (!protocol && member.name != "default") continue;
    auto version = std::ranges::find(versions, protocol, &Publication::Version::only_for);
    if (version == versions.end()) version = versions.emplace(version);
    *version = {std::string(member.text), protocol};
  }
  if (versions.front().text.empty())
    return invalid_parameter("Message Structure - No default entry in JSON message body");
  return versions;
}

// SQS's rules hold for each, but there may be more of them.
aws::Result<aws::MessageAttributes> attributes_of(sqs::AttributeValues values) {
  constexpr Code code = Code::sns_parameter_value_invalid;
  if (values.size() > max_published_attributes) {
    return aws::error(code, "A message can have at most {} attributes.", max_published_attributes);
  }
  aws::MessageAttributes attributes;
  for (auto& value : values) {
    sqs::AttributeValues one;
    one.push_back(std::move(value));
    auto checked = sqs::from_wire(std::move(one));
    if (!checked) return aws::error(code, "{}", checked.error().message);
    if (std::ranges::count(attributes, checked->front().name, &aws::MessageAttribute::name) > 0) {
      return aws::error(code, "The message attribute '{}' is given twice.", checked->front().name);
    }
    attributes.push_back(std::move(checked->front()));
  }
  return attributes;
}

bool is_subject(std::string_view text) {
  return !text.empty() && is_utf8(text) && count_characters(text) <= 100 &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

aws::Result<> check_ids(const PublishEntry& entry, bool fifo) {
  NIXIE_TRY(sqs::check_token("MessageGroupId", entry.group_id));
  NIXIE_TRY(sqs::check_token("MessageDeduplicationId", entry.deduplication_id));
  if (fifo && !entry.group_id) return invalid_parameter("The MessageGroupId parameter is required for FIFO topics");
  if (fifo || !entry.deduplication_id) return {};
  return invalid_parameter(
      "MessageDeduplicationId Reason: The request includes MessageDeduplicationId parameter that is not valid for this "
      "topic type");
}

aws::Result<Publication> publication_of(const Call& call, PublishEntry& entry, bool fifo) {
  if (entry.message.empty()) return invalid_parameter("Empty message");
  if (!is_utf8(entry.message)) return invalid_parameter("Message Reason: It must be UTF-8.");
  if (entry.subject && !is_subject(*entry.subject)) return invalid_parameter("Subject");
  NIXIE_TRY(check_ids(entry, fifo));
  auto attributes = attributes_of(std::move(entry.attributes));
  NIXIE_TRY(attributes);
  auto trace_header = sqs::trace_header_in(call.request);
  NIXIE_TRY(trace_header);

  const std::size_t size = entry.message.size() + aws::size_of(*attributes);
  const bool by_content = fifo && !entry.deduplication_id;
  if (by_content) entry.deduplication_id = to_hex(sha256(entry.message).view());
  auto versions = versions_of(entry);
  NIXIE_TRY(versions);
  return Publication{std::move(*versions),
                     std::move(entry.subject),
                     std::move(*attributes),
                     std::move(entry.group_id).value_or(""),
                     std::move(entry.deduplication_id).value_or(""),
                     by_content,
                     std::move(*trace_header),
                     size};
}

Reply<std::vector<Publication>> publish_entries(Call& call, std::string_view arn, std::span<PublishEntry> entries,
                                                bool batch) {
  std::vector<Publication> publications;
  publications.reserve(entries.size());
  std::size_t bytes = 0;
  for (PublishEntry& entry : entries) {
    auto publication = publication_of(call, entry, arn.ends_with(".fifo"));
    NIXIE_CO_TRY(publication);
    bytes += publications.emplace_back(std::move(*publication)).size;
  }
  std::optional<topic::Signing> signing;
  const auto work = [&](Topics& topics, Topic& topic, queue::Turn& turn) -> Step {
    if (const std::size_t limit = topic.settings.max_message_bytes; bytes > limit) {
      if (!batch) return invalid_parameter("Message too long");
      return aws::error(Code::sns_batch_request_too_long,
                        "The length of all the messages put together is more than the limit of {} bytes.", limit);
    }
    auto published = publish(topics, topic, publications, turn);
    NIXIE_TRY(published);
    signing = std::move(*published);
    return shard::Next{.ungated = signing.has_value()};
  };
  for (;; signing->sign(publications)) {
    auto visit = on_topic(call, arn, work);
    NIXIE_CO_TRY(co_await visit);
    if (!signing) co_return publications;
  }
}

Reply<Published> publish_message(Call& call, PublishRequest& request) {
  const std::string& arn = request.topic_arn.empty() ? request.target_arn : request.topic_arn;
  if (!request.phone_number.empty() || arn.contains(":endpoint/")) {
    co_return invalid_parameter("Nixie does not support SMS or mobile push. Publish to a TopicArn.");
  }
  if (arn.empty()) co_return invalid_parameter("TopicArn or TargetArn Reason: no value for required parameter");
  if (!request.target_arn.empty() && request.target_arn != arn) {
    co_return invalid_parameter("TopicArn or TargetArn Reason: Give only one of them.");
  }
  auto publishing = publish_entries(call, arn, {&request.entry, 1}, false);
  const auto publications = co_await publishing;
  NIXIE_CO_TRY(publications);
  co_return Published(publications->front(), arn);
}

aws::Result<> check_batch(const PublishBatchRequest& request) {
  aws::Result<> checked = request.check_entries();
  if (checked) return {};
  Code& code = checked.error().code;
  if (code == Code::empty_batch_request) code = Code::sns_empty_batch_request;
  if (code == Code::too_many_entries_in_batch_request) code = Code::sns_too_many_entries;
  if (code == Code::invalid_batch_entry_id) code = Code::sns_invalid_batch_entry_id;
  if (code == Code::batch_entry_ids_not_distinct) code = Code::sns_batch_entry_ids_not_distinct;
  return checked;
}

Reply<PublishedBatch> publish_batch(Call& call, PublishBatchRequest& request) {
  NIXIE_CO_TRY(check_batch(request));
  auto publishing = publish_entries(call, request.topic_arn, request.entries, true);
  const auto publications = co_await publishing;
  NIXIE_CO_TRY(publications);
  PublishedBatch reply;
  for (std::size_t i = 0; i < publications->size(); ++i) {
    reply.successful.emplace_back((*publications)[i], request.topic_arn).entry_id = std::move(request.entries[i].id);
  }
  co_return reply;
}

}  // namespace

void add_publish(Actions& actions) {
  actions.add<publish_message>("Publish");
  actions.add<publish_batch>("PublishBatch");
}

}  // namespace nixie::api::sns
