// CreateTopic, DeleteTopic, a topic's attributes and its permissions.
#include "api/sns/shapes.h"
#include "base/digest.h"
#include "base/text.h"
#include "queue/access_policy.h"
#include "topic/subscribe.h"

namespace nixie::api::sns {
namespace {

struct CreateTopicRequest {
  std::string name;
  StringMap attributes;
  std::vector<Tag> tags;
  std::string data_protection_policy;

  void describe(auto& field) {
    field("Name", name);
    field("Attributes", attributes);
    field("Tags", tags);
    field("DataProtectionPolicy", data_protection_policy);
  }
};

struct SetTopicRequest {
  std::string arn;
  std::string name;
  std::string value;

  void describe(auto& field) {
    field("TopicArn", arn);
    field("AttributeName", name);
    field("AttributeValue", value);
  }
};

struct AddPermissionRequest {
  std::string arn;
  queue::Permission permission;

  void describe(auto& field) {
    field("TopicArn", arn);
    field("Label", permission.label);
    field("AWSAccountId", permission.accounts);
    field("ActionName", permission.actions);
  }
};

struct RemovePermissionRequest {
  std::string arn;
  std::string label;

  void describe(auto& field) {
    field("TopicArn", arn);
    field("Label", label);
  }
};

bool is_topic_name(std::string_view name) {
  const std::string_view stem = name.substr(0, name.size() - (name.ends_with(".fifo") ? 5 : 0));
  return !stem.empty() && name.size() <= 256 && is_alphanumeric_or(stem, "-_");
}

Reply<TopicRequest> create_topic(Call& call, CreateTopicRequest& request) {
  if (!is_topic_name(request.name)) co_return invalid_parameter("Topic Name");
  if (!request.data_protection_policy.empty()) {
    co_return invalid_parameter("DataProtectionPolicy Reason: Nixie does not support data protection policies.");
  }
  const auto tags = changed_tags({}, request.tags);
  NIXIE_CO_TRY(tags);
  const std::string arn = arn_of_topic(call, request.name);
  const auto name = name_in(call, "Name", arn);
  NIXIE_CO_TRY(name);
  const queue::QueueId id{random64()};
  auto created = call.on_owner(*name, [&](queue::Catalog& catalog, queue::Turn&) -> Step {
    NIXIE_TRY(catalog.annex<Topics>().create(id, *name, request.attributes, *tags));
    return {};
  });
  NIXIE_CO_TRY(co_await created);
  co_return TopicRequest{arn};
}

Reply<Nothing> delete_topic(Call& call, TopicRequest& request) {
  return until_ended([&](Ending& ending) {
    return on_topic(call, request.arn, [&](Topics& topics, Topic& doomed, queue::Turn& turn) {
      return ending.note(topic::delete_topic(topics, doomed, ending.began(turn), turn));
    });
  });
}

Reply<AttributesReply> get_topic_attributes(Call& call, TopicRequest& request) {
  AttributesReply reply;
  auto read = on_topic(call, request.arn, [&](Topics&, Topic& topic, queue::Turn&) {
    reply.attributes = topic.attributes();
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  co_return reply;
}

Reply<Nothing> set_attribute(Call& call, std::string_view arn, std::string name,
                             std::function<aws::Result<std::string>(const Topic&)> make_value) {
  auto changed = on_topic(call, arn, [&](Topics& topics, Topic& topic, queue::Turn&) -> Step {
    const auto value = make_value(topic);
    if (!value) return invalid_parameter(value.error().message);
    auto settings = topic.settings.with({{name, *value}}, topic.name);
    if (!settings) return invalid_parameter(settings.error().message);
    topic.settings = std::move(*settings);
    topics.store(topic);
    return {};
  });
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

Reply<Nothing> set_topic_attributes(Call& call, SetTopicRequest& request) {
  return set_attribute(call, request.arn, request.name, [&request](const Topic&) { return request.value; });
}

Reply<Nothing> add_topic_permission(Call& call, AddPermissionRequest& request) {
  return set_attribute(call, request.arn, "Policy", [&request](const Topic& topic) {
    return with_permission(topic.access_policy(), topic.name, request.permission);
  });
}

Reply<Nothing> remove_topic_permission(Call& call, RemovePermissionRequest& request) {
  return set_attribute(call, request.arn, "Policy", [&request](const Topic& topic) {
    return queue::without_permission(topic.access_policy(), request.label);
  });
}

}  // namespace

void add_topics(Actions& actions) {
  actions.add<create_topic>("CreateTopic");
  actions.add<delete_topic>("DeleteTopic");
  actions.add<get_topic_attributes>("GetTopicAttributes");
  actions.add<set_topic_attributes>("SetTopicAttributes");
  actions.add<add_topic_permission>("AddPermission");
  actions.add<remove_topic_permission>("RemovePermission");
}

}  // namespace nixie::api::sns
