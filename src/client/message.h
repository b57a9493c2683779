#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aws/message_attributes.h"
#include "base/time.h"
#include "client/json.h"

namespace nixie::client {

// Nixie's record of why a message was dead-lettered.
struct Death {
  struct Attempt {
    Timestamp received;
    std::string error;
  };

  std::string reason;
  std::string source_arn;
  Timestamp died;
  std::vector<Attempt> attempts;  // oldest first
};

// A message as ReceiveMessage, Nixie's ListMessages or a dump gives it.
struct Message {
  std::string id;
  std::string handle;  // a receipt handle, or Nixie's Ref
  std::string md5;     // of the body; empty if unknown
  std::string body;
  std::vector<std::pair<std::string, std::string>> system_attributes;
  aws::MessageAttributes attributes;

  // Only Nixie knows these.
  bool in_flight = false;
  std::uint32_t redrives = 0;
  std::optional<Timestamp> expires;
  std::optional<Death> death;

  // Empty if absent.
  [[nodiscard]] std::string_view system(std::string_view name) const;
  [[nodiscard]] std::string_view group() const { return system("MessageGroupId"); }
  [[nodiscard]] std::string_view source_arn() const { return system("DeadLetterQueueSourceArn"); }
  [[nodiscard]] std::optional<Timestamp> sent() const;

  // As SQS counts it.
  [[nodiscard]] std::size_t size() const { return body.size() + aws::size_of(attributes); }
  [[nodiscard]] std::string body_md5() const;
};

// Only a string Body is required. A binary attribute may be base64, or bytes as JavaScript serialises them.
[[nodiscard]] Fallible<Message> read_message(Json json);

// Writes the members of the aws CLI's shape, and what Nixie adds to it, into an open object.
void write_message(JsonWriter& out, const Message& message);

// Writes the member MessageAttributes.
void write_attributes(JsonWriter& out, const aws::MessageAttributes& attributes);

}  // namespace nixie::client
