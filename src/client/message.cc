#include "client/message.h"

#include <algorithm>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"

namespace nixie::client {
namespace {

// A Buffer is {"type":"Buffer","data":[1,2]}, and a Uint8Array {"0":1,"1":2}.
std::optional<std::string> read_bytes(Json value) {
  if (const auto text = value.string()) return from_base64(*text);
  std::vector<Json> numbers = value["data"].elements();
  if (numbers.empty()) {
    for (std::size_t index = 0; const auto& [key, number] : value.members()) {
      if (key != std::to_string(index++)) return std::nullopt;
      numbers.push_back(number);
    }
  }
  std::string bytes;
  for (const Json& number : numbers) {
    const std::int64_t byte = number.integer().value_or(-1);
    if (byte < 0 || byte > 255) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Fallible<aws::MessageAttribute> read_attribute(std::string_view name, Json json) {
  aws::MessageAttribute attribute{.name = std::string(name), .type = json["DataType"].text()};
  if (attribute.type.empty()) return failure("its attribute \"{}\" has no DataType", aws::excerpt(name));
  if (!attribute.is_binary() && !attribute.type.starts_with("String") && !attribute.type.starts_with("Number")) {
    return failure(R"(its attribute "{}" has the DataType "{}", and not String, Number or Binary)", aws::excerpt(name),
                   aws::excerpt(attribute.type));
  }
  attribute.value = attribute.is_binary() ? read_bytes(json["BinaryValue"]).value_or("") : json["StringValue"].text();
  if (attribute.value.empty()) {
    return failure("its attribute \"{}\" needs {}", aws::excerpt(name),
                   attribute.is_binary() ? "a BinaryValue in base64" : "a StringValue that is a string");
  }
  return attribute;
}

// A file can hold any number for a time, and sums of times must not overflow.
Timestamp time_in_range(std::int64_t millis) {
  constexpr std::int64_t year_10000 = 253'402'300'800'000;
  return from_epoch_millis(std::clamp<std::int64_t>(millis, 0, year_10000));
}

Timestamp read_time(Json json) {
  return time_in_range(json.integer().value_or(0));
}

Death read_death(Json json) {
  Death death{json["Reason"].text(), json["SourceArn"].text(), read_time(json["DiedAt"])};
  for (const Json& attempt : json["Attempts"].elements()) {
    death.attempts.push_back({read_time(attempt["ReceivedAt"]), attempt["Error"].text()});
  }
  return death;
}

void write_death(JsonWriter& out, const Death& death) {
  out.key("Death").object().field("Reason", death.reason).field_unless_empty("SourceArn", death.source_arn);
  out.key("DiedAt").number(epoch_millis(death.died)).key("Attempts").array();
  for (const auto& [received, error] : death.attempts) {
    out.object().key("ReceivedAt").number(epoch_millis(received)).field_unless_empty("Error", error).end();
  }
  out.end().end();
}

}  // namespace

std::string_view Message::system(std::string_view name) const {
  for (const auto& [key, value] : system_attributes) {
    if (key == name) return value;
  }
  return {};
}

std::optional<Timestamp> Message::sent() const {
  const auto millis = parse_integer(system("SentTimestamp"));
  return millis ? std::optional(time_in_range(*millis)) : std::nullopt;
}

std::string Message::body_md5() const {
  return md5.empty() ? to_hex(nixie::md5(body).view()) : md5;
}

Fallible<Message> read_message(Json json) {
  if (!json["Body"].string()) return failure("it has no \"Body\" that is a string");
  Message message{.id = json["MessageId"].text(), .md5 = json["MD5OfBody"].text(), .body = json["Body"].text()};
  message.handle = (json["Ref"] ? json["Ref"] : json["ReceiptHandle"]).text();

  const Json system = json["Attributes"];
  const Json attributes = json["MessageAttributes"];
  if (system && !system.is_object()) return failure("its \"Attributes\" is not an object");
  if (attributes && !attributes.is_object()) return failure("its \"MessageAttributes\" is not an object");
  const auto system_members = system.members();
  message.system_attributes.reserve(system_members.size());
  for (const auto& [name, value] : system_members) {
    if (!value.string() && !value.integer()) return failure("its attribute \"{}\" is not a string", aws::excerpt(name));
    message.system_attributes.emplace_back(name, value.string() ? value.text() : std::to_string(*value.integer()));
  }
  for (const auto& [name, value] : attributes.members()) {
    auto attribute = read_attribute(name, value);
    NIXIE_TRY(attribute);
    message.attributes.push_back(std::move(*attribute));
  }

  message.in_flight = json["State"].string() == "in-flight";
  message.redrives = static_cast<std::uint32_t>(json["Redrives"].integer().value_or(0));
  if (const Json expires = json["ExpiresAt"]; expires.integer()) message.expires = read_time(expires);
  if (const Json death = json["Death"]) message.death = read_death(death);
  return message;
}

void write_attributes(JsonWriter& out, const aws::MessageAttributes& attributes) {
  out.key("MessageAttributes").object();
  for (const aws::MessageAttribute& attribute : attributes) {
    out.key(attribute.name).object();
    if (attribute.is_binary()) {
      out.field("BinaryValue", to_base64(attribute.value));
    } else {
      out.field("StringValue", attribute.value);
    }
    out.field("DataType", attribute.type).end();
  }
  out.end();
}

void write_message(JsonWriter& out, const Message& message) {
  out.field("MessageId", message.id).field("ReceiptHandle", message.handle);
  out.field("MD5OfBody", message.body_md5()).field("Body", message.body);
  if (!message.system_attributes.empty()) {
    out.key("Attributes").object();
    for (const auto& [name, value] : message.system_attributes) out.field(name, value);
    out.end();
  }
  if (!message.attributes.empty()) write_attributes(out, message.attributes);
  if (message.expires) out.key("ExpiresAt").number(epoch_millis(*message.expires));
  if (message.redrives > 0) out.key("Redrives").number(message.redrives);
  if (message.death) write_death(out, *message.death);
}

}  // namespace nixie::client
