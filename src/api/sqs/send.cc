// SendMessage and SendMessageBatch.
#include "queue/send.h"

#include "api/services.h"
#include "api/sqs/batch.h"
#include "api/sqs/received.h"
#include "base/digest.h"

namespace nixie::api::sqs {
namespace {

using aws::Code;

struct Entry {
  static constexpr std::string_view request_name = "SendMessageBatchRequestEntry";
  static constexpr std::string_view result_name = "SendMessageBatchResultEntry";

  std::string id;
  std::string body;
  std::optional<std::int64_t> delay_seconds;
  AttributeValues attributes;
  AttributeValues system_attributes;
  std::optional<std::string> group_id;
  std::optional<std::string> deduplication_id;

  void describe(auto& field) {
    field("Id", id);
    field("MessageBody", body);
    field("DelaySeconds", delay_seconds);
    field(aws::Name{"MessageAttributes", "MessageAttribute"}, attributes);
    field(aws::Name{"MessageSystemAttributes", "MessageSystemAttribute"}, system_attributes);
    field("MessageGroupId", group_id);
    field("MessageDeduplicationId", deduplication_id);
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t bytes = body.size();
    for (const auto& [name, value] : attributes) {
      bytes += name.size() + value.type.size() + (value.string_value ? value.string_value->size() : 0) +
               (value.binary_value ? value.binary_value->bytes.size() : 0);
    }
    return bytes;
  }
};

struct SendRequest {
  std::string queue_url;
  Entry message;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    message.describe(field);
  }
};

struct Receipt {
  std::optional<std::string> entry_id;
  std::string message_id;
  std::string body_md5;
  std::optional<std::string> attributes_md5;
  std::optional<std::string> system_attributes_md5;
  std::optional<std::string> sequence_number;

  void describe(auto& field) {
    field("Id", entry_id);
    field("MessageId", message_id);
    field("MD5OfMessageBody", body_md5);
    field("MD5OfMessageAttributes", attributes_md5);
    field("MD5OfMessageSystemAttributes", system_attributes_md5);
    field("SequenceNumber", sequence_number);
  }

  void complete(const queue::Sent& sent, bool fifo) {
    message_id = sent.id.text();
    if (fifo) sequence_number = queue::sequence_number_of(sent.sequence);
  }
};

aws::Result<> check_for_queue_type(const Entry& entry, bool fifo) {
  constexpr std::string_view wrong_type = "The request include parameter that is not valid for this queue type.";
  NIXIE_TRY(check_token("MessageGroupId", entry.group_id));
  NIXIE_TRY(check_token("MessageDeduplicationId", entry.deduplication_id));
  if (fifo && !entry.group_id) return aws::missing_parameter("MessageGroupId");
  if (fifo && entry.delay_seconds.value_or(0) != 0) {
    return aws::invalid_value("DelaySeconds", std::to_string(*entry.delay_seconds), wrong_type);
  }
  if (!fifo && entry.deduplication_id)
    return aws::invalid_value("MessageDeduplicationId", *entry.deduplication_id, wrong_type);
  return {};
}

aws::Result<std::string> trace_header_of(const Call& call, Entry& entry, Receipt& receipt) {
  if (entry.system_attributes.empty()) return trace_header_in(call.request);
  auto attributes = from_wire(std::move(entry.system_attributes));
  NIXIE_TRY(attributes);
  for (const auto& [name, type, value] : *attributes) {
    if (name != "AWSTraceHeader" || type != "String" || !is_trace_header(value)) {
      return aws::error(
          Code::invalid_parameter_value,
          "Message system attribute '{}' is invalid. The only one is AWSTraceHeader, a String of at most {} bytes.",
          name, max_trace_header_bytes);
    }
  }
  receipt.system_attributes_md5 = aws::md5_of(*attributes);
  return std::move(attributes->front().value);
}

// Checks and hashes a message here, so that the shard has only to append it.
aws::Result<queue::Outgoing> prepare(const Call& call, Entry& entry, bool fifo, Receipt& receipt) {
  const std::size_t size = entry.size();
  NIXIE_TRY(check_body(entry.body));
  NIXIE_TRY(check_for_queue_type(entry, fifo));
  const auto delay = seconds_up_to("DelaySeconds", entry.delay_seconds, queue::max_delay);
  NIXIE_TRY(delay);
  auto attributes = from_wire(std::move(entry.attributes));
  NIXIE_TRY(attributes);
  const auto trace_header = trace_header_of(call, entry, receipt);
  NIXIE_TRY(trace_header);

  // SDKs check the digests against what they sent.
  const Digest<16> body_md5 = md5(entry.body);
  receipt.body_md5 = to_hex(body_md5.view());
  if (!attributes->empty()) receipt.attributes_md5 = aws::md5_of(*attributes);
  aws::trim_numbers(*attributes);

  const bool by_content = fifo && !entry.deduplication_id;
  if (by_content) entry.deduplication_id = to_hex(sha256(entry.body).view());
  const auto view = [](const std::optional<std::string>& text) { return text ? *text : std::string_view(); };
  const queue::Content content{view(entry.group_id), view(entry.deduplication_id), *trace_header, body_md5.view(),
                               entry.body,           std::move(*attributes)};
  queue::Outgoing outgoing{content.encode(), size, *delay, by_content};
  // Each copy of a body is freed once the next is made, rather than held until the commit.
  std::string().swap(entry.body);
  return outgoing;
}

aws::Error too_large(const queue::TooLarge& limit, std::string_view problem) {
  return {Code::invalid_parameter_value,
          fmt::format("One or more parameters {}. Reason: Message must be shorter than {} bytes.", problem,
                      limit.max_bytes)};
}

using SendResults = std::vector<std::expected<queue::Sent, queue::TooLarge>>;

Reply<> send_all(Call& call, const queue::QueueName& name, std::span<queue::Outgoing> messages, SendResults& results) {
  return call.on_queue(name, [messages, &results](queue::Queue& queue, queue::Turn& turn) -> Step {
    auto sent = send(queue, messages, turn);
    NIXIE_TRY(sent);
    results = std::move(*sent);
    for (queue::Outgoing& message : messages) std::string().swap(message.content);
    return {};
  });
}

Reply<Receipt> send_message(Call& call, SendRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  Receipt receipt;
  auto message = prepare(call, request.message, name->is_fifo(), receipt);
  NIXIE_CO_TRY(message);
  SendResults results;
  auto sent = send_all(call, *name, {&*message, 1}, results);
  NIXIE_CO_TRY(co_await sent);
  if (!results.front()) co_return std::unexpected(too_large(results.front().error(), "are invalid"));
  receipt.complete(*results.front(), name->is_fifo());
  co_return receipt;
}

aws::Result<> check_whole_batch(const BatchRequest<Entry>& request, bool fifo) {
  NIXIE_TRY(request.check_entries());
  std::size_t bytes = 0;
  for (const Entry& entry : request.entries) {
    bytes += entry.size();
    if (fifo && !entry.group_id) {
      return aws::error(Code::invalid_parameter_value, "The request must contain the parameter MessageGroupId.");
    }
  }
  if (bytes <= aws::max_message_bytes) return {};
  return aws::error(Code::batch_request_too_long,
                    "Batch requests cannot be longer than {} bytes. You have sent {} bytes.", aws::max_message_bytes,
                    bytes);
}

Reply<BatchReply<Entry, Receipt>> send_message_batch(Call& call, BatchRequest<Entry>& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(check_whole_batch(request, name->is_fifo()));
  BatchReply<Entry, Receipt> reply;
  std::vector<Receipt> receipts;
  std::vector<queue::Outgoing> messages;
  receipts.reserve(request.entries.size());
  messages.reserve(request.entries.size());
  reply.successful.reserve(request.entries.size());
  for (Entry& entry : request.entries) {
    Receipt receipt{.entry_id = entry.id};
    if (auto message = prepare(call, entry, name->is_fifo(), receipt)) {
      messages.push_back(std::move(*message));
      receipts.push_back(std::move(receipt));
    } else {
      reply.failed.push_back({entry.id, std::move(message.error())});
    }
  }
  SendResults results;
  auto sent = send_all(call, *name, messages, results);
  NIXIE_CO_TRY(co_await sent);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i]) {
      reply.successful.emplace_back(std::move(receipts[i])).complete(*results[i], name->is_fifo());
    } else {
      reply.failed.push_back({*receipts[i].entry_id, too_large(results[i].error(), "cannot be validated")});
    }
  }
  co_return reply;
}

}  // namespace

void add_send(Actions& actions) {
  actions.add<send_message>("SendMessage");
  actions.add<send_message_batch>("SendMessageBatch");
}

}  // namespace nixie::api::sqs
