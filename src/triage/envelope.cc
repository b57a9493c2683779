#include "triage/envelope.h"

#include <cstring>

#include "triage/json_parser.h"
#include "triage/json_text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr int max_envelopes = 4;

// Both find the original text of a value inside valid JSON, or give an empty view.

std::string_view member(std::string_view json, std::string_view key) {
  std::string_view found;
  if (!json.starts_with('{')) return found;
  for (const JsonPart& part : json_parts(json)) {
    if (part.key.substr(1, part.key.size() - 2) == key) found = part.value;
  }
  return found;
}

std::string_view only_element(std::string_view json) {
  const std::vector<JsonPart> parts = json_parts(json);
  return parts.size() == 1 ? parts.front().value : std::string_view();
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

Fallible<std::string> put_back(std::string_view body, std::string_view payload, int envelopes_left) {
  const std::optional<Envelope> envelope = envelopes_left > 0 ? outer_envelope(body) : std::nullopt;
  if (!envelope) return std::string(payload);
  Fallible<std::string> inner = put_back(envelope->content.payload, payload, envelopes_left - 1);
  NIXIE_TRY(inner);
  std::string whole(body);
  if (*inner == envelope->content.payload) return whole;
  const bool quoted = envelope->wrapping.kind != EnvelopeKind::destination_record;
  if (!quoted && !parse_json(*inner)) {
    return failure("the payload of a Lambda destination record must stay JSON, and the edited one is not");
  }
  return whole.replace(envelope->place.data() - body.data(), envelope->place.size(), quoted ? quote(*inner) : *inner);
}

}  // namespace

std::optional<Envelope> outer_envelope(std::string_view body) {
  const auto has_key = [&](std::string_view key) {
    return body.size() > key.size() && memmem(body.data(), body.size(), key.data(), key.size()) != nullptr;
  };
  if (!has_key("\"TopicArn\"") && !has_key("\"requestPayload\"")) return std::nullopt;
  std::optional<simdjson::dom::element> parsed = parse_json(body);
  if (!parsed) return std::nullopt;
  const Lookup root(simdjson::dom::element{*parsed});
  const std::string_view json = trim_json_space(body);

  Envelope envelope;
  if (is_notification(root)) {
    envelope = {{EnvelopeKind::notification, std::string(text_of(root["TopicArn"]))}, json};
  } else if (const Lookup record = root["Records"].at(0);
             text_of(record["EventSource"]) == "aws:sns" && is_notification(record["Sns"])) {
    const std::string_view records = member(json, "Records");
    if (!records.starts_with('[')) return std::nullopt;
    envelope = {{EnvelopeKind::sns_event, std::string(text_of(record["Sns"]["TopicArn"]))},
                member(only_element(records), "Sns")};
  } else if (const Lookup context = root["requestContext"];
             !text_of(context["condition"]).empty() && context["functionArn"].is_string()) {
    const std::string_view place = member(json, "requestPayload");
    if (place.empty()) return std::nullopt;
    return Envelope{.wrapping = {EnvelopeKind::destination_record, std::string(text_of(context["functionArn"]))},
                    .place = place,
                    .content = {std::string(place), destination_error(root)}};
  }
  envelope.place = member(envelope.notification, "Message");
  if (!envelope.place.starts_with('"')) return std::nullopt;
  envelope.content.payload = parse_json(envelope.place)->get_string().value_unsafe();
  return envelope;
}

std::optional<Unwrapped> unwrap(std::string_view body) {
  std::optional<Unwrapped> unwrapped;
  for (int taken = 0; taken < max_envelopes; ++taken) {
    std::optional<Envelope> envelope = outer_envelope(unwrapped ? unwrapped->payload : body);
    if (!envelope) break;
    if (unwrapped && unwrapped->error) envelope->content.error = std::move(unwrapped->error);
    if (unwrapped) envelope->content.wrappings = std::move(unwrapped->wrappings);
    unwrapped = std::move(envelope->content);
    unwrapped->wrappings.push_back(std::move(envelope->wrapping));
  }
  return unwrapped;
}

Fallible<std::string> rewrap(std::string_view body, std::string_view payload) {
  return put_back(body, payload, max_envelopes);
}

}  // namespace nixie::triage
