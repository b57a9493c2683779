#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/actions.h"
#include "aws/message_attributes.h"
#include "queue/config.h"

// Wire shapes and checks that several actions share.
namespace nixie::api::sqs {

struct QueueRequest {
  std::string queue_url;

  void describe(auto& field) { field("QueueUrl", queue_url); }
};

struct AttributeValue {
  std::optional<std::string> string_value;
  std::optional<aws::Blob> binary_value;
  std::vector<std::string> string_list;
  std::vector<aws::Blob> binary_list;
  std::string type;

  void describe(auto& field) {
    field("StringValue", string_value);
    field("BinaryValue", binary_value);
    field(aws::Name{"StringListValues", "StringListValue"}, string_list);
    field(aws::Name{"BinaryListValues", "BinaryListValue"}, binary_list);
    field("DataType", type);
  }
};

using AttributeValues = std::vector<std::pair<std::string, AttributeValue>>;

// Valid attributes, or the reason why not.
[[nodiscard]] aws::Result<aws::MessageAttributes> from_wire(AttributeValues values);
[[nodiscard]] AttributeValues to_wire(aws::MessageAttributes attributes);

[[nodiscard]] aws::Result<> check_body(std::string_view body);

// For a group id, a deduplication id or a receive attempt id.
[[nodiscard]] aws::Result<> check_token(std::string_view parameter, const std::optional<std::string>& token);

inline constexpr std::size_t max_trace_header_bytes = 1024;
[[nodiscard]] bool is_trace_header(std::string_view text);

// The request's X-Amzn-Trace-Id; empty if it has none.
[[nodiscard]] aws::Result<std::string> trace_header_in(const http::Request& request);

// "Must be between <least> and <most>, if provided."
[[nodiscard]] aws::Result<> check_between(std::string_view parameter, std::optional<std::int64_t> value,
                                          std::int64_t least, std::int64_t most);

// "Must be >= 0 and <= <most>, if provided."
[[nodiscard]] aws::Result<std::optional<std::chrono::seconds>> seconds_up_to(std::string_view parameter,
                                                                             std::optional<std::int64_t> value,
                                                                             std::chrono::seconds most);

// Replaces the configuration of the queue at `url` with what `change` makes of it.
Reply<Nothing> change_config(Call& call, std::string url,
                             std::function<aws::Result<queue::QueueConfig>(const queue::Queue&, Timestamp now)> change);

// For parameters that take an ARN.
[[nodiscard]] aws::Result<queue::QueueName> queue_with_arn(std::string_view parameter, std::string_view arn);
[[nodiscard]] aws::Result<> check_destination(const queue::QueueName& source,
                                              const std::optional<queue::QueueName>& destination);

}  // namespace nixie::api::sqs
