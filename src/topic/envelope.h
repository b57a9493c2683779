#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aws/message_attributes.h"
#include "topic/signer.h"

namespace nixie::topic {

// The JSON in which a subscriber gets a message, or the news that it was subscribed or unsubscribed.
struct Envelope {
  struct Attribute {
    std::string type;
    std::string value;  // base64 if binary

    void describe(auto& field) {
      field("Type", type);
      field("Value", value);
    }
  };

  static constexpr std::string_view notification = "Notification";

  std::string type;
  std::string message_id;
  std::optional<std::string> sequence_number;
  std::optional<std::string> token;
  std::string topic_arn;
  std::optional<std::string> subject;
  std::string message;
  std::optional<std::string> subscribe_url;
  std::string timestamp;
  std::optional<std::string> signature_version;
  std::optional<std::string> signature;
  std::optional<std::string> certificate_url;
  std::optional<std::string> unsubscribe_url;
  std::vector<std::pair<std::string, Attribute>> attributes;

  void set_attributes(const aws::MessageAttributes& given);

  // The signature does not cover the attributes or the link to unsubscribe.
  void sign(const Signer& signer, int version, std::string_view base_url);

  // Text that any queue can hold.
  [[nodiscard]] std::string json();

  // The same, as a function gets it.
  [[nodiscard]] std::string event_json(std::string_view subscription_arn);

  // A body that someone has edited into something else is taken for the message of a bare notification.
  [[nodiscard]] static Envelope of_json(std::string_view body);
  [[nodiscard]] static Envelope of_event(std::string_view body);

  void describe(auto& field, bool in_event = false) {
    field("Type", type);
    field("MessageId", message_id);
    field("SequenceNumber", sequence_number);
    field("Token", token);
    field("TopicArn", topic_arn);
    field("Subject", subject);
    field("Message", message);
    field("SubscribeURL", subscribe_url);
    field("Timestamp", timestamp);
    field("SignatureVersion", signature_version);
    field("Signature", signature);
    field(in_event ? "SigningCertUrl" : "SigningCertURL", certificate_url);
    field(in_event ? "UnsubscribeUrl" : "UnsubscribeURL", unsubscribe_url);
    field("MessageAttributes", attributes);
  }
};

}  // namespace nixie::topic
