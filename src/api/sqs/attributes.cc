// GetQueueAttributes and SetQueueAttributes.
#include "queue/attributes.h"

#include "api/services.h"
#include "api/sqs/attributes.h"
#include "api/sqs/shapes.h"
#include "queue/advance.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "queue/redrive_policy.h"
#include "shard/ask.h"

namespace nixie::api::sqs {
namespace {

struct GetRequest {
  std::string queue_url;
  std::vector<std::string> names;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field(aws::Name{"AttributeNames", "AttributeName"}, names);
  }
};

struct Attributes {
  StringMap values;

  void describe(auto& field) { field(aws::Name{"Attributes", "Attribute"}, values); }
};

struct SetRequest {
  std::string queue_url;
  Attributes attributes;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    attributes.describe(field);
  }
};

Reply<Attributes> get_queue_attributes(Call& call, GetRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  queue::QueueConfig config;
  queue::Depth depth;
  auto read = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) {
    config = queue.config;
    depth = depth_of(queue, turn.now);
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  auto values = read_attributes(*name, config, depth, request.names);
  NIXIE_CO_TRY(values);
  co_return Attributes{std::move(*values)};
}

Reply<Nothing> set_queue_attributes(Call& call, SetRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  const StringMap& values = request.attributes.values;
  auto checked = check_dead_letter_target(call, *name, values);
  const aws::Result<> target = co_await checked;
  auto changed = change_config(call, request.queue_url,
                               [&](const queue::Queue& queue, Timestamp now) -> aws::Result<queue::QueueConfig> {
                                 if (values.empty()) return aws::missing_parameter("Attribute.Name");
                                 auto config = with_attributes(queue.config, queue.name, values);
                                 NIXIE_TRY(config);
                                 NIXIE_TRY(target);
                                 config->modified_at = now;
                                 return config;
                               });
  co_return co_await changed;
}

queue::Outcome<std::optional<queue::QueueConfig>> config_of(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                            const queue::QueueName& name) {
  const queue::Queue* queue = catalog.find(name);
  return queue != nullptr ? std::optional(queue->config) : std::nullopt;
}

}  // namespace

Reply<> check_dead_letter_target(Call& call, const queue::QueueName& source, const StringMap& attributes) {
  const auto given = attributes.find("RedrivePolicy");
  if (given == attributes.end() || given->second.empty()) co_return {};
  const std::string& json = given->second;
  const auto policy = queue::parse_redrive_policy(json, source);
  NIXIE_CO_TRY(policy);
  auto allowed = require_sending(call, policy->target.arn());
  NIXIE_CO_TRY(co_await allowed);
  auto asked = shard::ask_owner<config_of>(call, policy->target, policy->target);
  auto target = co_await asked;
  NIXIE_CO_TRY(target);
  co_return queue::check_dead_letter_target(json, source, *target ? &**target : nullptr);
}

void add_attributes(Actions& actions) {
  actions.add<get_queue_attributes>("GetQueueAttributes");
  actions.add<set_queue_attributes>("SetQueueAttributes");
}

}  // namespace nixie::api::sqs
