#include "redrive/region/alerts.h"

#include <algorithm>

#include "base/text.h"
#include "client/cloudwatch.h"
#include "client/sns.h"

namespace nixie::redrive {
namespace {

Fallible<> set_up_topic(client::Connection& connection, const Alert& alert, const aws::Arn& topic,
                        const Notify& on_change) {
  const auto& [protocol, address] = alert.recipient;
  const auto present = topic.account.empty()
                           ? std::unexpected(client::CallError{.kind = client::CallError::Kind::missing})
                           : client::list_subscriptions(connection, topic);
  if (!present) {
    if (present.error().kind != client::CallError::Kind::missing || protocol.empty())
      return std::unexpected(present.error());
    if (!alert.dry_run) NIXIE_TRY(client::create_topic(connection, topic));
    on_change("create the topic " + topic.resource);
  }
  if (protocol.empty() || (present && std::ranges::count(*present, address, &client::Subscription::endpoint) > 0))
    return {};
  if (!alert.dry_run) NIXIE_TRY(client::subscribe(connection, topic, protocol, address));
  on_change(fmt::format("subscribe {}, which gets no alert until it confirms", address));
  return {};
}

}  // namespace

Refusable<Recipient> Recipient::parse(const std::string& text) {
  if (const auto arn = aws::Arn::parse(text)) {
    if (arn->service == "sns" && !client::is_subscription(*arn) && !client::is_fifo(text)) return Recipient{"", text};
  } else if (text.starts_with("http://") || text.starts_with("https://")) {
    return Recipient{text.substr(0, text.find(':')), text};
  } else if (const auto parts = split(text, '@'); parts.size() == 2 && !parts[0].empty() && !parts[1].empty() &&
                                                  text.find_first_of(" ,:;<>") == std::string::npos) {
    return Recipient{"email", text};
  }
  return misuse("--notify needs one e-mail address, a webhook's URL or a standard topic's ARN, not \"{}\"", text);
}

Fallible<> set_up_alert(client::Connection& connection, const Alert& alert, const Notify& on_change) {
  const client::QueueArn& dlq = alert.dlq;
  std::string name = dlq.resource + "-not-empty";
  aws::Arn topic{dlq.partition, "sns", dlq.region, dlq.account, dlq.resource + "-alerts"};
  std::ranges::replace(topic.resource, '.', '-');
  if (alert.recipient.protocol.empty()) {
    topic = *aws::Arn::parse(alert.recipient.address);
    if (topic.region != dlq.region)
      return failure("an alarm can notify only a topic of its own region, {}", dlq.region);
    name = fmt::format("{}-to-{}", name, topic.resource).substr(0, 255);
  }
  NIXIE_TRY(set_up_topic(connection, alert, topic, on_change));

  const auto alarms = client::describe_alarms(connection, dlq.region, name);
  NIXIE_TRY(alarms);
  if (!alarms->empty()) {
    if (topic.account.empty() || std::ranges::count(alarms->front().actions, topic.text()) > 0) return {};
    return failure("the alarm {} exists, but does not notify {}; enable or add that action, or delete the alarm", name,
                   topic.resource);
  }
  if (!alert.dry_run)
    NIXIE_TRY(client::put_alarm(connection, dlq.region, {name, dlq.resource, topic.text(), alert.period}));
  on_change(fmt::format("create the alarm {}, which fires when {} holds a message", name, dlq.resource));
  return {};
}

}  // namespace nixie::redrive
