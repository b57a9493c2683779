#include "client/sqs.h"

#include "base/text.h"
#include "base/uuid.h"

namespace nixie::client {
namespace {

constexpr std::int64_t page_size = 1000;

Called<QueueArn> read_queue(Json url, const std::string& region) {
  auto queue = queue_at(url.text(), region);
  return queue ? Called<QueueArn>(std::move(*queue)) : malformed("it has no queue URL");
}

// `call_with` makes the call for a page from its token.
Called<std::vector<QueueArn>> list_pages(Connection& connection, std::string_view member,
                                         const std::function<Call(const std::string&)>& call_with) {
  std::vector<QueueArn> queues;
  std::string token;
  do {
    const Call call = call_with(token);
    NIXIE_TRY(connection.call_and_wait<void>(call, [&](const Reply& reply) -> Called<void> {
      for (const Json& url : reply.json[member].elements()) {
        auto queue = read_queue(url, call.region);
        NIXIE_TRY(queue);
        queues.push_back(std::move(*queue));
      }
      token = reply.json["NextToken"].text();
      return {};
    }));
  } while (!token.empty());
  return queues;
}

void write_paging(JsonWriter& request, const std::string& token) {
  request.field_unless_empty("NextToken", token).key("MaxResults").number(page_size);
}

void write_queue_attributes(JsonWriter& request, const QueueAttributes& attributes) {
  request.key("Attributes").object();
  for (const auto& [name, value] : attributes) request.field(name, value);
  request.end();
}

QueueInfo read_info(const QueueArn& queue, Json attributes) {
  const auto number = [&](std::string_view name) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(attributes[name].integer().value_or(0), 0));
  };
  QueueInfo info{.arn = QueueArn::parse(attributes["QueueArn"].text()).value_or(queue),
                 .depth = {number("ApproximateNumberOfMessages"), number("ApproximateNumberOfMessagesNotVisible"),
                           number("ApproximateNumberOfMessagesDelayed")},
                 .retention = std::chrono::seconds(number("MessageRetentionPeriod")),
                 .visibility = std::chrono::seconds(number("VisibilityTimeout"))};
  JsonParser parser;
  const Json policy = parser.parse(attributes["RedrivePolicy"].text()).value_or(Json());
  if (auto target = QueueArn::parse(policy["deadLetterTargetArn"].text())) {
    info.policy = {std::move(*target), policy["maxReceiveCount"].integer().value_or(0)};
  }
  return info;
}

// Entries' ids are their indexes.
Handler<Reply> reading_batch(std::size_t size, Handler<BatchResult> handler) {
  return decoding(std::move(handler), [size](const Reply& reply) {
    using State = EntryResult::State;
    BatchResult results(size);
    const auto put = [&](Json entry, EntryResult result) {
      const auto index = static_cast<std::size_t>(entry["Id"].integer().value_or(-1));
      if (index < size) results[index] = std::move(result);
    };
    for (const Json& entry : reply.json["Successful"].elements()) {
      put(entry, {State::done, entry["MessageId"].text(), entry["MD5OfMessageBody"].text()});
    }
    for (const Json& entry : reply.json["Failed"].elements()) {
      put(entry, EntryResult::failed(entry["Code"].text(), entry["Message"].text(), entry["SenderFault"].is_true()));
    }
    return results;
  });
}

void write_handles(JsonWriter& request, std::span<const std::string> handles,
                   std::optional<std::chrono::seconds> timeout) {
  request.key("Entries").array();
  for (std::size_t index = 0; const std::string& handle : handles) {
    request.object().field("Id", std::to_string(index++)).field("ReceiptHandle", handle);
    if (timeout) request.key("VisibilityTimeout").number(timeout->count());
    request.end();
  }
}

}  // namespace

std::optional<QueueArn> queue_at(std::string_view url, const std::string& region) {
  if (url.ends_with('/')) url.remove_suffix(1);
  const std::vector<std::string_view> parts = split(url, '/');
  if (parts.size() < 5) return std::nullopt;
  return QueueArn{std::string(aws::partition_of(region)), "sqs", region, std::string(parts[parts.size() - 2]),
                  std::string(parts.back())};
}

Called<std::vector<Message>> read_messages(const Reply& reply) {
  const std::vector<Json> elements = reply.json["Messages"].elements();
  std::vector<Message> messages;
  messages.reserve(elements.size());
  for (const Json& element : elements) {
    auto message = read_message(element);
    if (!message) return malformed("of a message, " + message.error().message);
    if (message->id.empty() || message->handle.empty()) return malformed("a message has no id or no handle");
    messages.push_back(std::move(*message));
  }
  return messages;
}

JsonWriter Sqs::request_for(const QueueArn& queue) const {
  // A call for a region that has no endpoint fails with that reason.
  const std::string endpoint = connection_.endpoint(Api::sqs, queue.region).value_or("");
  JsonWriter request;
  request.object().field("QueueUrl", fmt::format("{}{}{}/{}", endpoint, endpoint.ends_with('/') ? "" : "/",
                                                 queue.account, queue.resource));
  return request;
}

Call Sqs::call_for(std::string target, const QueueArn& queue, JsonWriter& request) {
  return {std::move(target), queue.region, queue.text(), request.finish()};
}

Called<QueueArn> Sqs::find_queue(const std::string& region, const std::string& name) {
  Call call{"AmazonSQS.GetQueueUrl", region, name, JsonWriter().object().field("QueueName", name).finish()};
  return connection_.call_and_wait<QueueArn>(
      std::move(call), [&](const Reply& reply) { return read_queue(reply.json["QueueUrl"], region); });
}

Called<std::vector<QueueArn>> Sqs::list_queues(const std::string& region) {
  return list_pages(connection_, "QueueUrls", [&](const std::string& token) {
    JsonWriter request;
    write_paging(request.object(), token);
    return Call{"AmazonSQS.ListQueues", region, "the region " + region, request.finish()};
  });
}

Called<std::vector<QueueArn>> Sqs::list_sources(const QueueArn& dlq) {
  return list_pages(connection_, "queueUrls", [&](const std::string& token) {
    JsonWriter request = request_for(dlq);
    write_paging(request, token);
    return call_for("AmazonSQS.ListDeadLetterSourceQueues", dlq, request);
  });
}

Called<QueueArn> Sqs::create_queue(const std::string& region, const std::string& name,
                                   const QueueAttributes& attributes) {
  JsonWriter request;
  write_queue_attributes(request.object().field("QueueName", name), attributes);
  return connection_.call_and_wait<QueueArn>(
      {"AmazonSQS.CreateQueue", region, name, request.finish()},
      [&](const Reply& reply) { return read_queue(reply.json["QueueUrl"], region); });
}

Called<void> Sqs::set_attributes(const QueueArn& queue, const QueueAttributes& attributes) {
  JsonWriter request = request_for(queue);
  write_queue_attributes(request, attributes);
  return connection_.call_and_wait<void>(call_for("AmazonSQS.SetQueueAttributes", queue, request),
                                         [](const Reply&) { return Called<void>(); });
}

Called<QueueInfo> Sqs::describe(const QueueArn& queue) {
  return connection_.wait<QueueInfo>([&](Handler<QueueInfo> handler) { describe(queue, std::move(handler)); });
}

void Sqs::describe(const QueueArn& queue, Handler<QueueInfo> handler) {
  JsonWriter request = request_for(queue);
  request.key("AttributeNames").strings({"All"});
  connection_.call(
      call_for("AmazonSQS.GetQueueAttributes", queue, request),
      decoding(std::move(handler), [queue](const Reply& reply) { return read_info(queue, reply.json["Attributes"]); }));
}

void Sqs::receive(const QueueArn& queue, const Receive& how, Handler<std::vector<Message>> handler) {
  JsonWriter request = request_for(queue);
  request.key("MaxNumberOfMessages").count(how.count).key("WaitTimeSeconds").number(how.wait.count());
  request.key("VisibilityTimeout").number(how.visibility.count());
  for (const char* names : {"AttributeNames", "MessageAttributeNames"}) request.key(names).raw(R"(["All"])");
  // With this, the repeat of a call whose reply was lost gets the same messages, and their groups are not left blocked.
  if (is_fifo(queue.resource)) request.field("ReceiveRequestAttemptId", Uuid::random().text());
  connection_.call(call_for("AmazonSQS.ReceiveMessage", queue, request), decoding(std::move(handler), read_messages));
}

void Sqs::send(const QueueArn& queue, std::span<const Outgoing> entries, Handler<BatchResult> handler) {
  JsonWriter request = request_for(queue);
  request.key("Entries").array();
  for (std::size_t index = 0; const auto& [message, deduplication_id] : entries) {
    request.object().field("Id", std::to_string(index++)).field("MessageBody", message->body);
    request.field_unless_empty("MessageGroupId", message->group());
    request.field_unless_empty("MessageDeduplicationId", deduplication_id);
    if (!message->attributes.empty()) write_attributes(request, message->attributes);
    if (const std::string_view trace = message->system("AWSTraceHeader"); !trace.empty()) {
      request.key("MessageSystemAttributes").object().key("AWSTraceHeader").object();
      request.field("DataType", "String").field("StringValue", trace).end().end();
    }
    request.end();
  }
  Call call = call_for("AmazonSQS.SendMessageBatch", queue, request);
  call.repeatable = false;
  connection_.call(std::move(call), reading_batch(entries.size(), std::move(handler)));
}

void Sqs::remove(const QueueArn& queue, std::span<const std::string> handles, Handler<BatchResult> handler) {
  JsonWriter request = request_for(queue);
  write_handles(request, handles, std::nullopt);
  connection_.call(call_for("AmazonSQS.DeleteMessageBatch", queue, request),
                   reading_batch(handles.size(), std::move(handler)));
}

void Sqs::change_visibility(const QueueArn& queue, std::span<const std::string> handles, std::chrono::seconds timeout,
                            Handler<BatchResult> handler) {
  JsonWriter request = request_for(queue);
  write_handles(request, handles, timeout);
  connection_.call(call_for("AmazonSQS.ChangeMessageVisibilityBatch", queue, request),
                   reading_batch(handles.size(), std::move(handler)));
}

}  // namespace nixie::client
