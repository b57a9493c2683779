// Event source mappings.
#include "api/lambda/shapes.h"
#include "queue/queue.h"
#include "queue/tags.h"

namespace nixie::api::lambda {
namespace {

using functions::Trigger;

constexpr std::string_view item_failures = "ReportBatchItemFailures";

struct Filter {
  std::string pattern;

  void describe(auto& field) { field("Pattern", pattern); }
};

struct Filters {
  std::vector<Filter> filters;

  void describe(auto& field) { field("Filters", filters); }
};

struct Scaling {
  std::optional<std::int64_t> most;

  void describe(auto& field) { field("MaximumConcurrency", most); }
};

struct TriggerChange {
  std::string function;
  std::optional<bool> enabled;
  std::optional<std::int64_t> batch_size;
  std::optional<std::int64_t> window;
  std::optional<std::vector<std::string>> response_types;
  std::optional<Filters> criteria;
  std::optional<Scaling> scaling;

  // All but the function.
  [[nodiscard]] aws::Result<> apply_to(Trigger& trigger, Timestamp now) const {
    assign_if_given(trigger.enabled, enabled);
    assign_if_given(trigger.batch_size, batch_size);
    assign_if_given(trigger.window_seconds, window);
    if (response_types) {
      for (const std::string& type : *response_types) {
        if (type != item_failures)
          return aws::invalid_value("FunctionResponseTypes", type, "Give ReportBatchItemFailures.");
      }
      trigger.reports_item_failures = !response_types->empty();
    }
    if (criteria) {
      trigger.patterns.clear();
      for (const Filter& filter : criteria->filters) trigger.patterns.push_back(filter.pattern);
    }
    if (scaling) trigger.max_concurrency = scaling->most;
    trigger.modified_at = now;
    return trigger.validate();
  }

  void describe(auto& field) {
    field("FunctionName", function);
    field("Enabled", enabled);
    field("BatchSize", batch_size);
    field("MaximumBatchingWindowInSeconds", window);
    field("FunctionResponseTypes", response_types);
    field("FilterCriteria", criteria);
    field("ScalingConfig", scaling);
  }
};

struct CreateTriggerRequest : TriggerChange {
  std::string source;
  StringMap tags;

  void describe(auto& field) {
    TriggerChange::describe(field);
    field("EventSourceArn", source);
    field("Tags", tags);
  }
};

struct TriggerRequest : TriggerChange {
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

struct ShownTrigger {
  Trigger trigger;
  bool deleted = false;

  void describe(auto& field) {
    std::vector<std::string_view> response_types(trigger.reports_item_failures ? 1 : 0, item_failures);
    Filters criteria;
    for (const std::string& pattern : trigger.patterns) criteria.filters.push_back({pattern});
    field("UUID", trigger.uuid);
    field("EventSourceMappingArn", trigger.arn());
    field("EventSourceArn", trigger.queue_arn);
    field("FunctionArn", trigger.function_arn);
    field("BatchSize", trigger.batch_size);
    field("MaximumBatchingWindowInSeconds", trigger.window_seconds);
    field("FunctionResponseTypes", aws::EvenIfEmpty{response_types});
    field("State", std::string_view(deleted ? "Deleting" : trigger.enabled ? "Enabled" : "Disabled"));
    field("StateTransitionReason", "USER_INITIATED");
    field("LastModified", trigger.modified_at);
    if (!criteria.filters.empty()) field("FilterCriteria", criteria);
    if (trigger.max_concurrency) field("ScalingConfig", Scaling{trigger.max_concurrency});
  }
};

// The ARN of a function that may be joined to the queue.
Reply<std::string> function_for(Call& call, const std::string& name, queue::QueueName source) {
  const Target target{name};
  auto looked = find_function(call, target);
  auto found = co_await looked;
  if (!found && found.error().code == aws::Code::resource_not_found) {
    co_return aws::error(aws::Code::invalid_parameter_value, "Function does not exist: {}", aws::excerpt(name));
  }
  NIXIE_CO_TRY(found);
  const std::int64_t timeout = found->version->settings.timeout_seconds;
  auto checked = call.on_owner(source, [&](queue::Catalog& catalog, queue::Turn&) -> Step {
    const queue::Queue* queue = catalog.find(source);
    if (queue == nullptr) return aws::invalid_value("EventSourceArn", source.arn(), "The queue does not exist.");
    if (queue->config.visibility_timeout.count() >= timeout) return {};
    return aws::error(aws::Code::invalid_parameter_value,
                      "Queue visibility timeout: {} seconds is less than Function timeout: {} seconds",
                      queue->config.visibility_timeout.count(), timeout);
  });
  NIXIE_CO_TRY(co_await checked);
  co_return found->address.arn();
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

Reply<ShownTrigger> update_trigger(Call& call, TriggerRequest& request) {
  std::optional<std::string> function_arn;
  if (!request.function.empty()) {
    auto looked = find_trigger(call, request.uuid);
    auto before = co_await looked;
    NIXIE_CO_TRY(before);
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

Reply<Page<ShownTrigger>> list_triggers(Call& call, ListTriggersRequest& request) {
  auto page = Page<ShownTrigger>::start("EventSourceMappings", request.paging, 100);
  NIXIE_CO_TRY(page);
  std::string function_arn;
  if (!request.target.name.empty()) {
    auto address = request.target.address(call);
    NIXIE_CO_TRY(address);
    function_arn = address->arn();
  }
  const std::string in_region = queue::QueueName(call.region, account_id, "").arn();
  auto listed = call.on_every_shard([&](queue::Catalog& catalog, queue::Turn&) {
    for (const auto& [uuid, trigger] : catalog.annex<Registry>().triggers()) {
      const bool wanted = trigger.queue_arn.starts_with(in_region) &&
                          (request.source.empty() || request.source == trigger.queue_arn) &&
                          (function_arn.empty() || function_arn == trigger.function_arn);
      if (wanted && !page->offer(uuid, {trigger})) break;
    }
    return Step();
  });
  NIXIE_CO_TRY(co_await listed);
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
