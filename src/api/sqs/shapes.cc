#include "api/sqs/shapes.h"

#include <algorithm>

#include "queue/management.h"
#include "queue/queue.h"

namespace nixie::api::sqs {

using aws::Code;

aws::Result<aws::MessageAttributes> from_wire(AttributeValues values) {
  aws::MessageAttributes attributes;
  attributes.reserve(values.size());
  for (auto& [name, value] : values) {
    if (!value.string_list.empty() || !value.binary_list.empty()) {
      return aws::error(Code::unsupported_operation, "Message attribute list values are not supported.");
    }
    if (value.string_value && value.binary_value) {
      return aws::error(Code::invalid_parameter_value, "Message (user) attribute '{}' has multiple values.",
                        aws::excerpt(name));
    }
    auto& attribute = attributes.emplace_back(aws::MessageAttribute{std::move(name), std::move(value.type)});
    attribute.value = attribute.is_binary() ? std::move(value.binary_value).value_or(aws::Blob()).bytes
                                            : std::move(value.string_value).value_or("");
  }
  NIXIE_TRY(aws::validate(attributes));
  return attributes;
}

AttributeValues to_wire(aws::MessageAttributes attributes) {
  AttributeValues values;
  values.reserve(attributes.size());
  for (auto& attribute : attributes) {
    AttributeValue& value =
        values.emplace_back(std::move(attribute.name), AttributeValue{.type = attribute.type}).second;
    if (attribute.is_binary()) {
      value.binary_value = aws::Blob{std::move(attribute.value)};
    } else {
      value.string_value = std::move(attribute.value);
    }
  }
  return values;
}

aws::Result<> check_body(std::string_view body) {
  if (body.empty()) return aws::missing_parameter("MessageBody");
  if (aws::is_message_text(body)) return {};
  return aws::error(Code::invalid_message_contents,
                    "Invalid characters found. Valid unicode characters are #x9 | #xA | #xD | #x20 to #xD7FF | #xE000 "
                    "to #xFFFD | #x10000 to #x10FFFF");
}

aws::Result<> check_token(std::string_view parameter, const std::optional<std::string>& token) {
  if (!token || (!token->empty() && token->size() <= 128 &&
                 std::ranges::all_of(*token, [](char c) { return c > ' ' && c <= '~'; }))) {
    return {};
  }
  return aws::invalid_value(
      parameter, *token,
      fmt::format("{} can only include alphanumeric and punctuation characters. 1 to 128 in length.", parameter));
}

bool is_trace_header(std::string_view text) {
  return text.size() <= max_trace_header_bytes && aws::is_message_text(text);
}

aws::Result<std::string> trace_header_in(const http::Request& request) {
  const std::string_view header = request.header("x-amzn-trace-id").value_or("");
  if (header.empty() || is_trace_header(header)) return std::string(header);
  return aws::invalid_value("X-Amzn-Trace-Id", header, "It must be at most 1024 bytes of text.");
}

aws::Result<> check_between(std::string_view parameter, std::optional<std::int64_t> value, std::int64_t least,
                            std::int64_t most) {
  if (!value || (*value >= least && *value <= most)) return {};
  return aws::invalid_value(parameter, std::to_string(*value),
                            fmt::format("Must be between {} and {}, if provided.", least, most));
}

aws::Result<std::optional<std::chrono::seconds>> seconds_up_to(std::string_view parameter,
                                                               std::optional<std::int64_t> value,
                                                               std::chrono::seconds most) {
  if (!value) return std::nullopt;
  if (*value >= 0 && *value <= most.count()) return std::chrono::seconds(*value);
  return aws::invalid_value(parameter, std::to_string(*value),
                            fmt::format("Must be >= 0 and <= {}, if provided.", most.count()));
}

Reply<Nothing> change_config(
    Call& call, std::string url,
    std::function<aws::Result<queue::QueueConfig>(const queue::Queue&, Timestamp now)> change) {
  const auto name = call.queue_at(url);
  NIXIE_CO_TRY(name);
  auto changed = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    auto config = change(queue, turn.now);
    NIXIE_TRY(config);
    reconfigure(queue, std::move(*config), turn.now);
    return {};
  });
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

aws::Result<queue::QueueName> queue_with_arn(std::string_view parameter, std::string_view arn) {
  if (arn.empty()) return aws::missing_parameter(parameter);
  auto name = queue::QueueName::from_arn(arn);
  if (!name || arn.size() > 256) return aws::invalid_value(parameter, arn, "It is not the ARN of an SQS queue.");
  return std::move(*name);
}

aws::Result<> check_destination(const queue::QueueName& source, const std::optional<queue::QueueName>& destination) {
  // The messages would stay, and lose their death records.
  if (destination == source)
    return aws::invalid_value("DestinationArn", source.arn(), "It is the source queue itself.");
  if (!destination || destination->is_fifo() == source.is_fifo()) return {};
  return aws::error(Code::invalid_parameter_value,
                    "The source queue and destination queue must be of the same queue type.");
}

}  // namespace nixie::api::sqs
