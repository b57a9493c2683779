#include "functions/payloads.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>

#include "aws/message_attributes.h"
#include "base/json.h"
#include "base/text.h"
#include "functions/address.h"
#include "queue/message.h"

namespace nixie::functions {
namespace {

namespace json = boost::json;

json::parse_options deep_parsing() {
  json::parse_options options;
  options.max_depth = max_payload_depth;
  return options;
}

Fallible<json::value> parse_payload(std::string_view text) {
  json::error_code error;
  const auto parse = [&](std::string_view from) {
    return json::parse(from, error, json::make_shared_resource<json::monotonic_resource>(), deep_parsing());
  };
  if (json::value value = parse(text); !error) return value;
  if (json::value value = parse(without_lone_surrogates(std::string(text))); !error) return value;
  return failure("{}", error.message());
}

const json::value* member_of(const json::value* value, std::string_view name) {
  return value != nullptr && value->is_object() ? value->get_object().if_contains(name) : nullptr;
}

std::string_view string_in(const json::value* value) {
  return value != nullptr && value->is_string() ? std::string_view(value->get_string()) : std::string_view();
}

std::string error_words(std::string_view text) {
  const std::string words = aws::escape_noncharacters(utf8_or_printable(truncate_utf8(text, queue::max_error_bytes)));
  return std::string(truncate_utf8(words, queue::max_error_bytes));
}

}  // namespace

Completion Completion::error(std::string_view type, std::string_view message) {
  return {Kind::function_error,
          json::serialize(json::object{{"errorType", type}, {"errorMessage", utf8_or_printable(message)}})};
}

Fault Fault::of(std::string_view payload) {
  const auto document = parse_payload(payload);
  const json::value* root = document ? &*document : nullptr;
  const std::string_view type = string_in(member_of(root, "errorType"));
  const std::string_view message = string_in(member_of(root, "errorMessage"));
  return {error_words(type), error_words(type.empty() && message.empty() ? payload : message)};
}

std::string Fault::text() const {
  if (type.empty()) return message.empty() ? "Unhandled" : message;
  return message.empty() ? type : fmt::format("{}: {}", type, message);
}

Fallible<> check_json(std::string_view text) {
  NIXIE_TRY(parse_payload(text));
  return {};
}

std::string as_json(std::string_view text) {
  if (text.empty()) return "null";
  return aws::escape_noncharacters(check_json(text) ? std::string(text)
                                                    : json::serialize(json::string_view(utf8_or_printable(text))));
}

Fallible<std::set<std::string>> item_failures_of(std::string_view reply) {
  constexpr std::string_view key = "batchItemFailures";
  std::set<std::string> ids;
  if (reply.empty() || reply == "null") return ids;
  const auto document = parse_payload(reply);
  if (!document || !(document->is_object() || document->is_null())) return failure("the reply is not a JSON object");
  if (document->is_null()) return ids;
  for (const auto& [name, items] : document->get_object()) {
    if (!equal_ignoring_case(name, key) || items.is_null()) continue;
    if (name != key) return failure("the reply misspells {}", key);
    if (!items.is_array()) return failure("{} is not a list", key);
    for (const json::value& item : items.get_array()) {
      const std::string_view id = string_in(member_of(&item, "itemIdentifier"));
      if (id.empty()) return failure("an item of {} has no itemIdentifier", key);
      ids.emplace(id);
    }
  }
  return ids;
}

std::optional<std::string_view> event_in_record(std::string_view body, const queue::QueueName& function) {
  constexpr std::string_view key = R"("requestPayload")";
  const std::size_t key_at = body.find(key);
  if (key_at == std::string_view::npos) return std::nullopt;
  const auto record = parse_payload(body);
  if (!record) return std::nullopt;
  const auto source = Address::from_arn(string_in(member_of(member_of(&*record, "requestContext"), "functionArn")));
  if (!source || source->function != function) return std::nullopt;

  const std::string_view rest = body.substr(body.find_first_not_of(": \t\r\n", key_at + key.size()));
  json::stream_parser parser({}, deep_parsing());
  json::error_code error;
  const std::size_t size = parser.write_some(without_lone_surrogates(std::string(rest)), error);
  return error ? std::nullopt : std::optional(rest.substr(0, size));
}

}  // namespace nixie::functions
