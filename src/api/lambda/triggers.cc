// Event source mappings.
#include "api/lambda/trigger_shapes.h"
#include "api/rights.h"
#include "queue/queue.h"
#include "queue/tags.h"
#include "shard/ask.h"

namespace nixie::api::lambda {
namespace {

struct CreateTriggerRequest : TriggerChange {
  std::string source;
  StringMap tags;

  void describe(auto& field) {
    TriggerChange::describe(field);
    field("EventSourceArn", source);
    field("Tags", tags);
  }
};

struct TriggerRequest {
  std::string uuid;

  void describe(auto& field) { field("UUID", uuid); }
};

struct UpdateTriggerRequest : TriggerChange {
  std::string uuid;

  void describe(auto& field) {
    TriggerChange::describe(field);
    field("UUID", uuid);
  }
};

struct ListTriggersRequest : ListRequest {
  std::string source;

  void describe(auto& field) {
    ListRequest::describe(field);
    field("EventSourceArn", source);
  }
};

queue::Outcome<std::optional<std::int64_t>> visibility_of(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                          const queue::QueueName& name) {
  const queue::Queue* queue = catalog.find(name);
  return queue != nullptr ? std::optional(queue->config.visibility_timeout.count()) : std::nullopt;
}

// A trigger takes messages and invokes for whoever sets it up.
Reply<> require_joining(Call& call, queue::QueueName source, std::string function_arn) {
  auto taking = require_taking(call, std::move(source));
  NIXIE_CO_TRY(co_await taking);
  auto sending = require_sending(call, std::move(function_arn));
  co_return co_await sending;
}

// The ARN of a function that may be joined to the queue.
Reply<std::string> function_for(Call& call, const std::string& name, queue::QueueName source) {
  const auto address = Target{name}.address(call);
  NIXIE_CO_TRY(address);
  auto allowed = require_joining(call, source, address->arn());
  NIXIE_CO_TRY(co_await allowed);
  auto asked_function = shard::ask_owner<functions::function_at>(call, address->function, *address);
  auto function = co_await asked_function;
  NIXIE_CO_TRY(function);
  if (!*function)
    co_return aws::error(aws::Code::invalid_parameter_value, "Function does not exist: {}", address->arn());
  auto asked_queue = shard::ask_owner<visibility_of>(call, source, source);
  auto visibility = co_await asked_queue;
  NIXIE_CO_TRY(visibility);
  if (!*visibility) co_return aws::invalid_value("EventSourceArn", source.arn(), "The queue does not exist.");
  const std::int64_t timeout = (*function)->resolve(address->qualifier)->settings.timeout_seconds;
  if (**visibility >= timeout) co_return address->arn();
  co_return aws::error(aws::Code::invalid_parameter_value,
                       "Queue visibility timeout: {} seconds is less than Function timeout: {} seconds", **visibility,
                       timeout);
}

Reply<ShownTrigger> create_trigger(Call& call, CreateTriggerRequest& request) {
  const auto source = queue::QueueName::from_arn(request.source);
  if (!source || source->region() != call.region) {
    co_return aws::invalid_value("EventSourceArn", request.source, "Give the ARN of an SQS queue in this region.");
  }
  NIXIE_CO_TRY(queue::with_plain_tags({}, request.tags, {}));
  auto looked = function_for(call, request.function, *source);
  auto function = co_await looked;
  NIXIE_CO_TRY(function);
  Trigger trigger{
      .uuid = Uuid::random().text(), .queue_arn = source->arn(), .function_arn = *function, .tags = request.tags};
  auto created = change_registry(call, *source, [&](Registry& registry, Timestamp now) -> aws::Result<> {
    NIXIE_TRY(request.apply_to(trigger, now));
    return registry.put(trigger);
  });
  NIXIE_CO_TRY(co_await created);
  co_return ShownTrigger{std::move(trigger)};
}

Reply<ShownTrigger> get_trigger(Call& call, TriggerRequest& request) {
  auto looked = find_trigger(call, request.uuid);
  auto trigger = co_await looked;
  NIXIE_CO_TRY(trigger);
  co_return ShownTrigger{std::move(*trigger)};
}

Reply<ShownTrigger> update_trigger(Call& call, UpdateTriggerRequest& request) {
  auto looked = find_trigger(call, request.uuid);
  auto before = co_await looked;
  NIXIE_CO_TRY(before);
  auto allowed = require_joining(call, before->queue(), before->function_arn);
  NIXIE_CO_TRY(co_await allowed);
  std::optional<std::string> function_arn;
  if (!request.function.empty()) {
    auto checked = function_for(call, request.function, before->queue());
    auto function = co_await checked;
    NIXIE_CO_TRY(function);
    function_arn = std::move(*function);
  }
  auto changed = change_trigger(call, request.uuid, [&](Trigger& trigger, Timestamp now) {
    assign_if_given(trigger.function_arn, function_arn);
    return request.apply_to(trigger, now);
  });
  auto trigger = co_await changed;
  NIXIE_CO_TRY(trigger);
  co_return ShownTrigger{std::move(*trigger)};
}

Reply<ShownTrigger> delete_trigger(Call& call, TriggerRequest& request) {
  auto looked = find_trigger(call, request.uuid);
  auto trigger = co_await looked;
  NIXIE_CO_TRY(trigger);
  auto deleted = change_registry(call, trigger->queue(), [&](Registry& registry, Timestamp) {
    registry.erase_trigger(request.uuid);
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await deleted);
  co_return ShownTrigger{std::move(*trigger), true};
}

// An empty ARN stands for any.
queue::Outcome<Page> triggers_in(queue::Catalog& catalog, queue::Turn& /*turn*/, const std::string& region,
                                 const std::string& queue_arn, const std::string& function_arn, Page page) {
  for (const auto& [uuid, trigger] : catalog.annex<Registry>().triggers()) {
    const bool wanted = uuid > page.after && (queue_arn.empty() || queue_arn == trigger.queue_arn) &&
                        (function_arn.empty() || function_arn == trigger.function_arn) &&
                        trigger.queue().region() == region;
    if (wanted && !page.offer(uuid, ShownTrigger{trigger})) break;
  }
  return page;
}

Reply<Page> list_triggers(Call& call, ListTriggersRequest& request) {
  auto page = Page::start("EventSourceMappings", request.paging, 100);
  NIXIE_CO_TRY(page);
  std::string function_arn;
  if (!request.target.name.empty()) {
    auto address = request.target.address(call);
    NIXIE_CO_TRY(address);
    function_arn = address->arn();
  }
  auto asked = shard::ask_every_shard<triggers_in>(call, call.region, request.source, function_arn, *page);
  auto pages = co_await asked;
  NIXIE_CO_TRY(pages);
  page->merge(std::move(*pages));
  co_return std::move(*page);
}

}  // namespace

void add_triggers(Routes& routes) {
  routes.add<create_trigger>("CreateEventSourceMapping", "POST /2015-03-31/event-source-mappings", 202);
  routes.add<list_triggers>("ListEventSourceMappings", "GET /2015-03-31/event-source-mappings");
  routes.add<get_trigger>("GetEventSourceMapping", "GET /2015-03-31/event-source-mappings/{UUID}");
  routes.add<update_trigger>("UpdateEventSourceMapping", "PUT /2015-03-31/event-source-mappings/{UUID}", 202);
  routes.add<delete_trigger>("DeleteEventSourceMapping", "DELETE /2015-03-31/event-source-mappings/{UUID}", 202);
}

}  // namespace nixie::api::lambda
