#include "redrive/notification.h"

#include "base/encoding.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

// Absent unless `body` is an envelope of SNS's. Valid until the next call.
client::Json parse_notification(std::string_view body) {
  static client::JsonParser parser;
  const auto envelope = triage::outer_envelope(body);
  if (!envelope || envelope->wrapping.kind != triage::EnvelopeKind::notification) return {};
  return parser.parse(body).value_or(client::Json());
}

}  // namespace

std::optional<Notification> Notification::read(std::string_view body) {
  const client::Json json = parse_notification(body);
  if (!json) return std::nullopt;
  Notification notification{json["MessageId"].text(), json["TopicArn"].text()};
  constexpr std::string_view parameter = "SubscriptionArn=";
  const std::string link = json["UnsubscribeURL"].text();
  if (const std::size_t place = link.find(parameter); place != std::string::npos) {
    const std::string_view rest = std::string_view(link).substr(place + parameter.size());
    notification.subscription = percent_decode(rest.substr(0, rest.find('&')), Plus::literal).value_or("");
  }
  return notification;
}

client::Publication publication_of(const client::Message& message) {
  const client::Json json = parse_notification(message.body);
  if (!json) return {.message = message.body, .attributes = message.attributes, .group = std::string(message.group())};
  client::Publication publication{json["Message"].text(), json["Subject"].text(), {}, std::string(message.group())};
  for (const auto& [name, one] : json["MessageAttributes"].members()) {
    auto& attribute = publication.attributes.emplace_back(std::string(name), one["Type"].text(), one["Value"].text());
    if (attribute.is_binary()) attribute.value = from_base64(attribute.value).value_or("");
  }
  return publication;
}

std::string event_of(const client::Message& message) {
  auto envelope = triage::outer_envelope(message.body);
  const bool is_record = envelope && envelope->wrapping.kind == triage::EnvelopeKind::destination_record;
  if (!is_record) return message.body;
  return std::move(envelope->content.payload);
}

std::string event_of(const client::Message& message, const client::Subscription& subscription) {
  const client::Json json = parse_notification(message.body);
  if (!json) return message.body;
  client::JsonWriter event;
  event.object().key("Records").array().object().field("EventSource", "aws:sns").field("EventVersion", "1.0");
  event.field("EventSubscriptionArn", subscription.arn).key("Sns").object();
  bool has_subject = false;
  for (const triage::JsonPart& part : triage::json_parts(triage::trim_json_space(message.body))) {
    std::string name(part.key.substr(1, part.key.size() - 2));
    if (name == "SigningCertURL" || name == "UnsubscribeURL") name.replace(name.size() - 2, 2, "rl");
    has_subject |= name == "Subject";
    event.key(name).raw(part.value);
  }
  if (!has_subject) event.key("Subject").raw("null");
  if (!json["MessageAttributes"]) event.key("MessageAttributes").raw("{}");
  return event.finish();
}

std::vector<std::string> webhook_headers(const client::Message& message, const client::Subscription& subscription) {
  const auto notification = subscription.raw ? std::nullopt : Notification::read(message.body);
  std::vector<std::string> headers{
      "Content-Type: text/plain; charset=UTF-8", "x-amz-sns-message-type: Notification",
      "x-amz-sns-message-id: " + percent_encode(notification ? notification->id : message.id),
      "x-amz-sns-topic-arn: " + subscription.topic, "x-amz-sns-subscription-arn: " + subscription.arn};
  if (subscription.raw) headers.emplace_back("x-amz-sns-rawdelivery: true");
  return headers;
}

}  // namespace nixie::redrive
