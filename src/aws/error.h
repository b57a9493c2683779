#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/result.h"

namespace nixie::aws {

// The errors that the server answers with.
enum class Code {
  access_denied,
  batch_entry_ids_not_distinct,
  batch_request_too_long,
  could_not_determine_message_source,
  empty_batch_request,
  group_blocked,
  incomplete_signature,
  internal_failure,
  invalid_action,
  invalid_attribute_name,
  invalid_attribute_value,
  invalid_batch_entry_id,
  invalid_client_token_id,
  invalid_message_contents,
  invalid_parameter_value,
  malformed_query_string,
  message_in_flight,
  missing_authentication_token,
  missing_parameter,
  not_owner,
  over_limit,
  purge_queue_in_progress,
  queue_deleted_recently,
  queue_does_not_exist,
  queue_name_exists,
  receipt_handle_is_invalid,
  request_throttled,
  resource_not_found,
  serialization,
  service_unavailable,
  signature_does_not_match,
  stale_selection,
  too_many_entries_in_batch_request,
  unsupported_operation,

  cloudwatch_invalid_combination,
  cloudwatch_invalid_format,
  cloudwatch_invalid_next_token,
  cloudwatch_limit_exceeded,
  cloudwatch_resource_not_found,
  cloudwatch_validation,
  lambda_code_storage_exceeded,
  lambda_invalid_request_content,
  lambda_precondition_failed,
  lambda_request_too_large,
  lambda_resource_conflict,
  lambda_too_many_requests,
  sns_authorization_error,
  sns_batch_entry_ids_not_distinct,
  sns_batch_request_too_long,
  sns_empty_batch_request,
  sns_invalid_batch_entry_id,
  sns_invalid_parameter,
  sns_not_found,
  sns_parameter_value_invalid,
  sns_resource_not_found,
  sns_subscription_limit_exceeded,
  sns_tag_limit_exceeded,
  sns_throttled,
  sns_too_many_entries,
  sns_topic_limit_exceeded,
};

struct Error {
  Code code;
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

// How a code appears on the wire.
struct ErrorShape {
  std::string_view shape;       // in JSON's __type
  std::string_view query_code;  // in XML, in x-amzn-query-error and in batch entries
  int status;

  [[nodiscard]] bool sender_fault() const { return status < 500; }
};

[[nodiscard]] ErrorShape shape_of(Code code);

template <class... Args>
[[nodiscard]] std::unexpected<Error> error(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

// "Value <value> for parameter <parameter> is invalid. Reason: <reason>"
[[nodiscard]] std::unexpected<Error> invalid_value(std::string_view parameter, std::string_view value,
                                                   std::string_view reason);
[[nodiscard]] std::unexpected<Error> missing_parameter(std::string_view parameter);

// A user's text as an error message may quote it: bounded, and safe to print.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace nixie::aws
