#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/sqs/shapes.h"
#include "queue/system_attributes.h"

namespace nixie::api::sqs {

// Which attributes a caller asked for, by the names and patterns of ReceiveMessage.
struct AttributeChoice {
  std::vector<std::string> system;
  std::vector<std::string> user;
};

// A message as ReceiveMessage shows it, but for its handle.
struct ShownMessage {
  ShownMessage(const queue::Snapshot& snapshot, const queue::Message& message, bool fifo,
               const AttributeChoice& choice);

  Bytes chunk;  // holds the body
  std::string id;
  std::string body_md5;
  std::string_view body;
  queue::SystemAttributes system_attributes;
  std::optional<std::string> attributes_md5;
  AttributeValues attributes;

  void describe(auto& field) {
    field("MessageId", id);
    field("MD5OfBody", body_md5);
    field("Body", body);
    field(aws::Name{"Attributes", "Attribute"}, system_attributes);
    field("MD5OfMessageAttributes", attributes_md5);
    field(aws::Name{"MessageAttributes", "MessageAttribute"}, attributes);
  }
};

}  // namespace nixie::api::sqs
