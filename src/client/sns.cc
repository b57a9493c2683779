#include "client/sns.h"

#include "base/encoding.h"
#include "base/text.h"
#include "client/query.h"

namespace nixie::client {
namespace {

constexpr std::size_t subscriptions_at_once = 16;

Called<std::vector<Subscription>> list_with(Connection& connection, const Query& query) {
  std::vector<Subscription> all;
  NIXIE_TRY(ask(connection, query, [&](pugi::xml_node result) {
    for (const pugi::xml_node one : result.child("Subscriptions").children("member")) {
      all.push_back({one.child_value("SubscriptionArn"), one.child_value("TopicArn"), one.child_value("Protocol"),
                     one.child_value("Endpoint")});
    }
  }));
  return all;
}

Subscription read_subscription(const std::string& arn, pugi::xml_node result) {
  std::map<std::string_view, std::string> attributes;
  for (const pugi::xml_node entry : result.child("Attributes").children("entry")) {
    attributes[entry.child_value("key")] = entry.child_value("value");
  }
  JsonParser parser;
  return {.arn = arn,
          .topic = attributes["TopicArn"],
          .protocol = attributes["Protocol"],
          .endpoint = attributes["Endpoint"],
          .raw = parse_boolean(attributes["RawMessageDelivery"]).value_or(false),
          .dlq = parser.parse(attributes["RedrivePolicy"]).value_or(Json())["deadLetterTargetArn"].text()};
}

void describe(Connection& connection, const std::string& region, const std::string& arn,
              Handler<Subscription> handler) {
  const Query query{Api::sns, "GetSubscriptionAttributes", region, arn, {{"SubscriptionArn", arn}}};
  connection.call(query.call(), decoding(std::move(handler), [arn, action = query.action](const Reply& reply) {
                    Called<Subscription> found;
                    const auto read = read_result(
                        reply, action, [&](pugi::xml_node result) { found = read_subscription(arn, result); });
                    return read ? found : std::unexpected(read.error());
                  }));
}

void add_entry(Parameters& parameters, std::size_t index, const Publication& entry) {
  const auto add = [&](std::string_view name, std::string value) {
    if (value.empty()) return;
    parameters.emplace_back(fmt::format("PublishBatchRequestEntries.member.{}.{}", index + 1, name), std::move(value));
  };
  add("Id", std::to_string(index));
  add("Message", entry.message);
  add("Subject", entry.subject);
  add("MessageGroupId", entry.group);
  add("MessageDeduplicationId", entry.deduplication_id);
  for (std::size_t number = 1; const aws::MessageAttribute& attribute : entry.attributes) {
    const std::string prefix = fmt::format("MessageAttributes.entry.{}.", number++);
    add(prefix + "Name", attribute.name);
    add(prefix + "Value.DataType", attribute.type);
    attribute.is_binary() ? add(prefix + "Value.BinaryValue", to_base64(attribute.value))
                          : add(prefix + "Value.StringValue", attribute.value);
  }
}

Called<BatchResult> read_published(const Reply& reply, std::size_t size) {
  BatchResult results(size);
  const auto put = [&](pugi::xml_node entry, EntryResult result) {
    const auto index = static_cast<std::size_t>(parse_integer(entry.child_value("Id")).value_or(-1));
    if (index < size) results[index] = std::move(result);
  };
  NIXIE_TRY(read_result(reply, "PublishBatch", [&](pugi::xml_node result) {
    for (const pugi::xml_node entry : result.child("Successful").children("member")) {
      put(entry, {EntryResult::State::done, entry.child_value("MessageId")});
    }
    for (const pugi::xml_node entry : result.child("Failed").children("member")) {
      put(entry, EntryResult::failed(entry.child_value("Code"), entry.child_value("Message"),
                                     entry.child("SenderFault").text().as_bool()));
    }
  }));
  return results;
}

}  // namespace

Called<std::vector<Subscription>> describe_subscriptions(Connection& connection, const std::string& region) {
  auto all = list_with(connection, {Api::sns, "ListSubscriptions", region, "the region " + region});
  NIXIE_TRY(all);
  Called<void> outcome;
  connection.for_each(*all, subscriptions_at_once, [&](Subscription& one, auto done) {
    if (!outcome || !aws::Arn::parse(one.arn)) return done();
    describe(connection, region, one.arn, [&, done](Called<Subscription> whole) {
      if (!whole && whole.error().kind != CallError::Kind::missing) outcome = std::unexpected(whole.error());
      one = std::move(whole).value_or(Subscription());
      done();
    });
  });
  NIXIE_TRY(outcome);
  std::erase_if(*all, [](const Subscription& one) { return !aws::Arn::parse(one.arn); });
  return all;
}

Called<Subscription> describe_subscription(Connection& connection, const aws::Arn& subscription) {
  return connection.wait<Subscription>([&](Handler<Subscription> handler) {
    describe(connection, subscription.region, subscription.text(), std::move(handler));
  });
}

Called<std::vector<Subscription>> list_subscriptions(Connection& connection, const aws::Arn& topic) {
  return list_with(connection,
                   {Api::sns, "ListSubscriptionsByTopic", topic.region, topic.text(), {{"TopicArn", topic.text()}}});
}

Called<void> create_topic(Connection& connection, const aws::Arn& topic) {
  return ask(connection, {Api::sns, "CreateTopic", topic.region, topic.text(), {{"Name", topic.resource}}});
}

Called<void> subscribe(Connection& connection, const aws::Arn& topic, const std::string& protocol,
                       const std::string& endpoint) {
  Parameters parameters{{"TopicArn", topic.text()}, {"Protocol", protocol}, {"Endpoint", endpoint}};
  return ask(connection, {Api::sns, "Subscribe", topic.region, topic.text(), std::move(parameters)});
}

void publish(Connection& connection, const aws::Arn& topic, std::span<const Publication> entries,
             Handler<BatchResult> handler) {
  Query query{Api::sns, "PublishBatch", topic.region, topic.text(), {{"TopicArn", topic.text()}}};
  for (std::size_t index = 0; index < entries.size(); ++index) add_entry(query.parameters, index, entries[index]);
  Call call = query.call();
  call.repeatable = false;
  connection.call(std::move(call), decoding(std::move(handler), [size = entries.size()](const Reply& reply) {
                    return read_published(reply, size);
                  }));
}

}  // namespace nixie::client
