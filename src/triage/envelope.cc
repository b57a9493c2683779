#include "triage/envelope.h"

#include <cstring>

#include "triage/json_parser.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr int max_envelopes = 4;
constexpr std::string_view blanks = " \t\r\n";

// The functions that take `json` find the original text of a value inside valid JSON, or give an empty view.

std::size_t end_of_string(std::string_view json, std::size_t opening) {
  std::size_t at = opening + 1;
  while (json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return at + 1;
}

// Removes and returns the next key or value of the innermost open container.
std::string_view take_value(std::string_view& json) {
  json.remove_prefix(std::min(json.find_first_not_of(" \t\r\n,:"), json.size()));
  if (json.empty()) return json;
  std::size_t end = 0;
  if (json[0] == '"' || json[0] == '{' || json[0] == '[') {
    int depth = 0;
    do {
      const char c = json[end];
      end = c == '"' ? end_of_string(json, end) : end + 1;
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') --depth;
    } while (depth > 0);
  } else {
    end = std::min(json.find_first_of(" \t\r\n,}]"), json.size());
  }
  const std::string_view value = json.substr(0, end);
  json.remove_prefix(end);
  return value;
}

std::string_view member(std::string_view json, std::string_view key) {
  std::string_view found;
  if (!json.starts_with('{')) return found;
  json.remove_prefix(1);
  for (std::string_view name; !(name = take_value(json)).empty();) {
    const std::string_view value = take_value(json);
    if (name.substr(1, name.size() - 2) == key) found = value;
  }
  return found;
}

std::string_view only_element(std::string_view json) {
  json.remove_prefix(1);
  const std::string_view first = take_value(json);
  return take_value(json).empty() ? first : std::string_view();
}

using Lookup = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view text_of(const Lookup& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

bool is_notification(const Lookup& value) {
  return text_of(value["Type"]) == "Notification" && value["TopicArn"].is_string() && value["Message"].is_string();
}

std::optional<std::string> destination_error(const Lookup& record) {
  const std::string_view type = text_of(record["responsePayload"]["errorType"]);
  const std::string_view message = text_of(record["responsePayload"]["errorMessage"]);
  if (!message.empty()) return type.empty() ? std::string(message) : fmt::format("{}: {}", type, message);
  const std::string_view condition = text_of(record["requestContext"]["condition"]);
  if (condition == "Success") return std::nullopt;
  return std::string(type.empty() ? condition : type);
}

// The place of the payload in the outermost envelope.
struct Slot {
  std::string_view text;  // points into the body
  bool quoted = false;    // as a string, and not as JSON
  Unwrapped content;
};

std::optional<Slot> slot_of(std::string_view body) {
  const auto mentions = [&](std::string_view key) {
    return body.size() > key.size() && memmem(body.data(), body.size(), key.data(), key.size()) != nullptr;
  };
  if (!mentions("\"TopicArn\"") && !mentions("\"requestPayload\"")) return std::nullopt;
  std::optional<simdjson::dom::element> parsed = parse_json(body);
  if (!parsed) return std::nullopt;
  const Lookup root(simdjson::dom::element{*parsed});
  const std::string_view json = body.substr(body.find_first_not_of(blanks));

  Slot slot;
  if (is_notification(root)) {
    slot = {member(json, "Message"), true};
  } else if (const Lookup record = root["Records"].at(0);
             text_of(record["EventSource"]) == "aws:sns" && is_notification(record["Sns"])) {
    const std::string_view records = member(json, "Records");
    if (records.starts_with('[')) slot = {member(member(only_element(records), "Sns"), "Message"), true};
  } else if (!text_of(root["requestContext"]["condition"]).empty() &&
             root["requestContext"]["functionArn"].is_string()) {
    slot = {member(json, "requestPayload"), false, {.error = destination_error(root)}};
  }
  if (slot.text.empty() || (slot.quoted && !slot.text.starts_with('"'))) return std::nullopt;
  slot.content.payload = slot.quoted ? parse_json(slot.text)->get_string().value_unsafe() : slot.text;
  return slot;
}

Fallible<std::string> put_back(std::string_view body, std::string_view payload, int envelopes_left) {
  const std::optional<Slot> slot = envelopes_left > 0 ? slot_of(body) : std::nullopt;
  if (!slot) return std::string(payload);
  Fallible<std::string> inner = put_back(slot->content.payload, payload, envelopes_left - 1);
  NIXIE_TRY(inner);
  std::string whole(body);
  if (*inner == slot->content.payload) return whole;
  if (!slot->quoted && !parse_json(*inner)) {
    return failure("the payload of a Lambda destination record must stay JSON, and the edited one is not");
  }
  return whole.replace(slot->text.data() - body.data(), slot->text.size(), slot->quoted ? quote(*inner) : *inner);
}

}  // namespace

std::optional<Unwrapped> unwrap(std::string_view body) {
  std::optional<Unwrapped> unwrapped;
  for (int taken = 0; taken < max_envelopes; ++taken) {
    std::optional<Slot> slot = slot_of(unwrapped ? unwrapped->payload : body);
    if (!slot) break;
    if (unwrapped && unwrapped->error) slot->content.error = std::move(unwrapped->error);
    unwrapped = std::move(slot->content);
  }
  return unwrapped;
}

Fallible<std::string> rewrap(std::string_view body, std::string_view payload) {
  return put_back(body, payload, max_envelopes);
}

}  // namespace nixie::triage
