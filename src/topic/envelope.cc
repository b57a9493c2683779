#include "topic/envelope.h"

#include "aws/decode.h"
#include "aws/encode.h"

namespace nixie::topic {
namespace {

struct EnvelopeForEvent {
  Envelope& envelope;

  void describe(auto& field) {
    envelope.describe(field, true);
    if (!envelope.subject) field("Subject", aws::RawJson{"null"});
    if (envelope.attributes.empty()) field("MessageAttributes", aws::RawJson{"{}"});
  }
};

struct EnvelopeFromEvent {
  Envelope envelope;

  void describe(auto& field) { envelope.describe(field, true); }
};

template <class Inner>
struct Event {
  struct Record {
    Inner sns;
    std::string subscription_arn;
    std::string source = "aws:sns";
    std::string version = "1.0";

    void describe(auto& field) {
      field("EventSource", source);
      field("EventVersion", version);
      field("EventSubscriptionArn", subscription_arn);
      field("Sns", sns);
    }
  };

  std::vector<Record> records;

  void describe(auto& field) { field("Records", records); }
};

Envelope bare_notification(std::string_view body) {
  return {.type = std::string(Envelope::notification), .message = std::string(body)};
}

}  // namespace

void Envelope::set_attributes(const aws::MessageAttributes& given) {
  for (const aws::MessageAttribute& attribute : given) {
    attributes.emplace_back(attribute.name, Attribute{attribute.type, attribute.is_binary() ? to_base64(attribute.value)
                                                                                            : attribute.value});
  }
}

void Envelope::sign(const Signer& signer, int version, std::string_view base_url) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    text.append(name).append("\n").append(value).append("\n");
  };
  add("Message", message);
  add("MessageId", message_id);
  if (subject) add("Subject", *subject);
  if (subscribe_url) add("SubscribeURL", *subscribe_url);
  add("Timestamp", timestamp);
  if (token) add("Token", *token);
  add("TopicArn", topic_arn);
  add("Type", type);
  signature_version = std::to_string(version);
  signature = signer.sign(text, version);
  certificate_url = std::string(base_url) + signer.certificate_path();
}

std::string Envelope::json() {
  return aws::escape_noncharacters(aws::to_json(*this));
}

std::string Envelope::event_json(std::string_view subscription_arn) {
  Event<EnvelopeForEvent> event;
  event.records.push_back({{*this}, std::string(subscription_arn)});
  return aws::escape_noncharacters(aws::to_json(event));
}

Envelope Envelope::of_json(std::string_view body) {
  auto read = aws::from_json<Envelope>(std::string(body));
  return read && !read->type.empty() && !read->message.empty() ? std::move(*read) : bare_notification(body);
}

Envelope Envelope::of_event(std::string_view body) {
  auto read = aws::from_json<Event<EnvelopeFromEvent>>(std::string(body));
  return read && read->records.size() == 1 ? std::move(read->records.front().sns.envelope) : bare_notification(body);
}

}  // namespace nixie::topic
