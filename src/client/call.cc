#include "client/call.h"

#include <algorithm>
#include <array>

#include "aws/error.h"
#include "client/xml.h"
#include "triage/document.h"

namespace nixie::client {
namespace {

bool is_throttling(std::string_view code) {
  return code.contains("Throttl") || code == "RequestLimitExceeded" || code == "TooManyRequestsException";
}

std::string_view action_of(const Call& call) {
  return std::string_view(call.target).substr(call.target.find('.') + 1);
}

// What to do about a refusal.
std::string advice(const Call& call, std::string_view code) {
  std::string_view action = action_of(call);
  if (action.ends_with("Batch")) action.remove_suffix(5);
  if (code.contains("Kms") || code.starts_with("KMS")) {
    return "Its key must be enabled and allow kms:Decrypt and kms:GenerateDataKey";
  }
  if (call.target.starts_with("Nixie.") && code.contains("AccessDenied")) {
    return "On Nixie, reading takes sqs:ReceiveMessage, removing sqs:DeleteMessage, and moving the right to send too";
  }
  if (code.contains("AccessDenied") || code == "AuthorizationError") {
    return fmt::format("It needs the permission {}:{} on {}", name_of(call.api), action, call.resource);
  }
  return "Check the credentials, the profile and this machine's clock";
}

// The code, which may be empty, and the message.
std::pair<std::string, std::string> read_error(const Reply& reply) {
  if (!reply.json) {
    const pugi::xml_document xml = parse_xml(reply.text);
    const pugi::xml_node error = xml.child("ErrorResponse").child("Error");
    if (!error.empty()) return {error.child_value("Code"), error.child_value("Message")};
  }
  std::string type = reply.json["__type"].text();
  if (type.empty()) type = reply.header("x-amzn-errortype");
  type = type.substr(0, type.find(':'));
  return {type.substr(type.find('#') + 1),
          (reply.json["message"] ? reply.json["message"] : reply.json["Message"]).text()};
}

}  // namespace

EntryResult EntryResult::failed(const std::string& code, std::string_view message, bool senders_fault) {
  return {.state = senders_fault && !is_throttling(code) ? State::refused : State::transient,
          .code = code,
          .reason = aws::excerpt(fmt::format("{} ({})", message, code))};
}

CallError error_of(const Call& call, CallError::Kind kind, std::string code, std::string_view reason) {
  std::string message = fmt::format("{} on {} failed: {}", action_of(call), call.resource, reason);
  return {{std::move(message)}, kind, std::move(code)};
}

CallError error_of(const Call& call, const Reply& reply) {
  using Kind = CallError::Kind;
  const int status = reply.status;
  auto [code, text] = read_error(reply);
  if (code.empty()) code = fmt::format("HTTP {}", status);
  const std::string reason = aws::excerpt(text.empty() ? code : fmt::format("{} ({})", text, code));
  if ((status >= 500 && status != 501) || status == 429 || status == 408 || is_throttling(code)) {
    CallError error = error_of(call, Kind::transient, code, reason);
    error.in_doubt = status >= 500 && !is_throttling(code);
    return error;
  }
  if (code == "QueueDoesNotExist" || code.ends_with("NonExistentQueue") || code == "NotFound" ||
      code == "ResourceNotFoundException") {
    return error_of(call, Kind::missing, code, reason);
  }
  constexpr std::array denials{"AccessDenied",    "Token",          "Signature", "UnrecognizedClient",
                               "InvalidSecurity", "RequestExpired", "Kms",       "KMS"};
  const bool denied = std::ranges::any_of(denials, [&](const char* part) { return code.contains(part); });
  if (!denied && (status != 403 || code == "OverLimit")) return error_of(call, Kind::refused, code, reason);
  return error_of(call, Kind::denied, code, fmt::format("{}. {}", reason, advice(call, code)));
}

std::unexpected<CallError> malformed(std::string_view what) {
  return std::unexpected(CallError{{fmt::format("the server's reply is not understood: {}", what)}});
}

}  // namespace nixie::client
