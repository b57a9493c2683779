#include "aws/error.h"

#include "base/text.h"

namespace nixie::aws {

ErrorShape shape_of(Code code) {
  // clang-format off
  switch (code) {
    case Code::access_denied: return {"AccessDeniedException", "AccessDenied", 403};
    case Code::batch_entry_ids_not_distinct: return {"BatchEntryIdsNotDistinct", "AWS.SimpleQueueService.BatchEntryIdsNotDistinct", 400};
    case Code::batch_request_too_long: return {"BatchRequestTooLong", "AWS.SimpleQueueService.BatchRequestTooLong", 400};
    case Code::could_not_determine_message_source: return {"CouldNotDetermineMessageSource", "CouldNotDetermineMessageSource", 400};
    case Code::empty_batch_request: return {"EmptyBatchRequest", "AWS.SimpleQueueService.EmptyBatchRequest", 400};
    case Code::group_blocked: return {"GroupBlocked", "GroupBlocked", 400};
    case Code::incomplete_signature: return {"IncompleteSignatureException", "IncompleteSignature", 403};
    case Code::internal_failure: return {"InternalFailure", "InternalFailure", 500};
    case Code::invalid_action: return {"InvalidAction", "InvalidAction", 400};
    case Code::invalid_attribute_name: return {"InvalidAttributeName", "InvalidAttributeName", 400};
    case Code::invalid_attribute_value: return {"InvalidAttributeValue", "InvalidAttributeValue", 400};
    case Code::invalid_batch_entry_id: return {"InvalidBatchEntryId", "AWS.SimpleQueueService.InvalidBatchEntryId", 400};
    case Code::invalid_client_token_id: return {"UnrecognizedClientException", "InvalidClientTokenId", 403};
    case Code::invalid_message_contents: return {"InvalidMessageContents", "InvalidMessageContents", 400};
    case Code::invalid_parameter_value: return {"InvalidParameterValueException", "InvalidParameterValue", 400};
    case Code::malformed_query_string: return {"MalformedQueryString", "MalformedQueryString", 400};
    case Code::message_in_flight: return {"MessageInFlight", "MessageInFlight", 400};
    case Code::missing_authentication_token: return {"MissingAuthenticationTokenException", "MissingAuthenticationToken", 403};
    case Code::missing_parameter: return {"MissingRequiredParameterException", "MissingParameter", 400};
    case Code::not_owner: return {"NotOwner", "NotOwner", 421};
    case Code::over_limit: return {"OverLimit", "OverLimit", 403};
    case Code::purge_queue_in_progress: return {"PurgeQueueInProgress", "AWS.SimpleQueueService.PurgeQueueInProgress", 403};
    case Code::queue_deleted_recently: return {"QueueDeletedRecently", "AWS.SimpleQueueService.QueueDeletedRecently", 400};
    case Code::queue_does_not_exist: return {"QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue", 400};
    case Code::queue_name_exists: return {"QueueNameExists", "QueueAlreadyExists", 400};
    case Code::receipt_handle_is_invalid: return {"ReceiptHandleIsInvalid", "ReceiptHandleIsInvalid", 400};
    case Code::request_throttled: return {"RequestThrottled", "RequestThrottled", 403};
    case Code::resource_not_found: return {"ResourceNotFoundException", "ResourceNotFoundException", 404};
    case Code::serialization: return {"SerializationException", "SerializationException", 400};
    case Code::service_unavailable: return {"ServiceUnavailable", "ServiceUnavailable", 503};
    case Code::signature_does_not_match: return {"InvalidSignatureException", "SignatureDoesNotMatch", 403};
    case Code::stale_selection: return {"StaleSelection", "StaleSelection", 400};
    case Code::too_many_entries_in_batch_request: return {"TooManyEntriesInBatchRequest", "AWS.SimpleQueueService.TooManyEntriesInBatchRequest", 400};
    case Code::unsupported_operation: return {"UnsupportedOperation", "AWS.SimpleQueueService.UnsupportedOperation", 400};

    case Code::cloudwatch_invalid_combination: return {"InvalidParameterCombinationException", "InvalidParameterCombination", 400};
    case Code::cloudwatch_invalid_format: return {"InvalidFormatFault", "InvalidFormat", 400};
    case Code::cloudwatch_invalid_next_token: return {"InvalidNextToken", "InvalidNextToken", 400};
    case Code::cloudwatch_limit_exceeded: return {"LimitExceededFault", "LimitExceeded", 400};
    case Code::cloudwatch_resource_not_found: return {"ResourceNotFound", "ResourceNotFound", 404};
    case Code::cloudwatch_validation: return {"ValidationException", "ValidationError", 400};
    case Code::lambda_code_storage_exceeded: return {"CodeStorageExceededException", "CodeStorageExceededException", 400};
    case Code::lambda_invalid_request_content: return {"InvalidRequestContentException", "InvalidRequestContentException", 400};
    case Code::lambda_precondition_failed: return {"PreconditionFailedException", "PreconditionFailedException", 412};
    case Code::lambda_request_too_large: return {"RequestTooLargeException", "RequestTooLargeException", 413};
    case Code::lambda_resource_conflict: return {"ResourceConflictException", "ResourceConflictException", 409};
    case Code::lambda_too_many_requests: return {"TooManyRequestsException", "TooManyRequestsException", 429};
    case Code::sns_authorization_error: return {"AuthorizationError", "AuthorizationError", 403};
    case Code::sns_batch_entry_ids_not_distinct: return {"BatchEntryIdsNotDistinct", "BatchEntryIdsNotDistinct", 400};
    case Code::sns_batch_request_too_long: return {"BatchRequestTooLong", "BatchRequestTooLong", 400};
    case Code::sns_empty_batch_request: return {"EmptyBatchRequest", "EmptyBatchRequest", 400};
    case Code::sns_invalid_batch_entry_id: return {"InvalidBatchEntryId", "InvalidBatchEntryId", 400};
    case Code::sns_invalid_parameter: return {"InvalidParameter", "InvalidParameter", 400};
    case Code::sns_not_found: return {"NotFound", "NotFound", 404};
    case Code::sns_parameter_value_invalid: return {"ParameterValueInvalid", "ParameterValueInvalid", 400};
    case Code::sns_resource_not_found: return {"ResourceNotFound", "ResourceNotFound", 404};
    case Code::sns_subscription_limit_exceeded: return {"SubscriptionLimitExceeded", "SubscriptionLimitExceeded", 403};
    case Code::sns_tag_limit_exceeded: return {"TagLimitExceeded", "TagLimitExceeded", 400};
    case Code::sns_throttled: return {"Throttled", "Throttled", 429};
    case Code::sns_too_many_entries: return {"TooManyEntriesInBatchRequest", "TooManyEntriesInBatchRequest", 400};
    case Code::sns_topic_limit_exceeded: return {"TopicLimitExceeded", "TopicLimitExceeded", 403};
  }
  // clang-format on
  std::unreachable();
}

std::unexpected<Error> invalid_value(std::string_view parameter, std::string_view value, std::string_view reason) {
  return error(Code::invalid_parameter_value, "Value {} for parameter {} is invalid. Reason: {}", excerpt(value),
               parameter, reason);
}

std::unexpected<Error> missing_parameter(std::string_view parameter) {
  return error(Code::missing_parameter, "The request must contain the parameter {}.", parameter);
}

std::string excerpt(std::string_view text) {
  const std::string_view start = truncate_utf8(text, 1024);
  return printable(start) + (start.size() < text.size() ? "..." : "");
}

}  // namespace nixie::aws
