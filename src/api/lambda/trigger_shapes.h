#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/lambda/shapes.h"

// A trigger, as requests change it and as replies show it.
namespace nixie::api::lambda {

using functions::Trigger;

inline constexpr std::string_view item_failures = "ReportBatchItemFailures";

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

}  // namespace nixie::api::lambda
