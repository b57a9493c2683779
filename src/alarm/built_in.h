#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "alarm/series.h"
#include "queue/queue.h"

// The metrics that the server reports by itself.
namespace nixie::alarm {

// A kind of resource that has metrics.
struct Origin {
  std::string_view service;
  std::string_view space;
  std::string_view dimension;
  std::string_view prefix;  // of the name in its ARN
  std::string_view noun;    // in Prometheus
};

extern const Origin queue_origin;

// Null for a resource that has no metrics, such as a subscription.
[[nodiscard]] const Origin* origin_of(const queue::QueueName& resource);

[[nodiscard]] MetricId metric_of(const Origin& origin, const queue::QueueName& resource, std::string_view name);

// The resource, whether or not it exists, that a metric is about. Empty if it is about none.
[[nodiscard]] std::optional<queue::QueueName> resource_of(const MetricId& metric, std::string_view account);

// A metric that is made of a measure.
struct Counted {
  const Origin* origin;
  queue::Measure measure;
  bool by_value;  // or else each note counts as a 1
  std::string_view name;
  std::string_view unit;
  std::string_view prometheus;  // the counter's name after the noun; empty if there is none
  std::string_view help;
  std::optional<queue::Measure> zero_with;  // each of these counts as a 0

  [[nodiscard]] Tally shown(const Tally& noted) const { return by_value ? noted : Tally::of(1, noted.count); }
};

// A metric that is read from a queue as each step ends.
struct Gauge {
  std::string_view name;
  std::string_view unit;
  SeriesKind kind;
  bool fifo_only;
  double (*read)(queue::Queue& queue, const queue::Depth& depth, Timestamp end);
};

[[nodiscard]] std::span<const Counted> counted_metrics();
[[nodiscard]] std::span<const Gauge> queue_gauges();

// A metric that a queue has for as long as it exists, and that is zero when nothing has happened.
struct Standing {
  std::string_view name;
  std::string_view unit;
  bool is_level;
};
[[nodiscard]] std::span<const Standing> standing_metrics(bool fifo);

// Whether users may not put data into this namespace.
[[nodiscard]] inline bool is_reserved(std::string_view space) {
  return space.starts_with("AWS/");
}

// Whether the server ever reports this metric.
[[nodiscard]] bool is_built_in(const MetricId& metric);

}  // namespace nixie::alarm
