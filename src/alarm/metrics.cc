#include "alarm/metrics.h"

#include <algorithm>
#include <cmath>

#include "alarm/built_in.h"
#include "queue/advance.h"

namespace nixie::alarm {
namespace {

// Each takes about 10 µs.
constexpr std::size_t resources_per_turn = 250;

bool passes(const Metrics::Filter& filter, const MetricId& metric) {
  const auto has = [&](const auto& wanted) {
    const auto found = metric.dimensions.find(wanted.first);
    return found != metric.dimensions.end() && (!wanted.second || found->second == *wanted.second);
  };
  return metric.region == filter.region && (!filter.space || metric.space == *filter.space) &&
         (!filter.name || metric.name == *filter.name) && std::ranges::all_of(filter.dimensions, has) &&
         metric > filter.after;
}

}  // namespace

Source::Source(MetricId id, std::string_view account) : metric(std::move(id)), resource(resource_of(metric, account)) {}

queue::QueueName Source::home() const {
  return resource.value_or(queue::QueueName(metric.region, "", metric.space));
}

Tally Stream::between(Timestamp from, Timestamp to) const {
  from = std::max(from, first);
  to = std::min(to, end);
  if (from >= to) return {};
  Tally tally = series != nullptr ? series->between(from, to) : Tally();
  if (tally.empty() && zero_when_idle) tally = Tally::of(0);
  if (!is_level) return tally;
  const auto minutes = static_cast<double>(std::chrono::ceil<std::chrono::minutes>(to - from).count());
  return {minutes, minutes * value_of(tally, Statistic::average), tally.minimum, tally.maximum};
}

Tally tally_between(std::span<const Stream> streams, Timestamp from, Timestamp to) {
  Tally tally;
  for (const Stream& stream : streams) tally.add(stream.between(from, to));
  return tally;
}

bool Metrics::advance(Timestamp now) {
  if (now < open_step_ + step) return true;
  if (open_step_ != Timestamp()) {
    if (!std::exchange(closing_, true)) begin_recording();
    if (!record_some(resources_per_turn, open_step_, now)) return false;
  }
  closing_ = false;
  open_step_ = floor_to(now, step);
  history_.tidy(now);
  return true;
}

void Metrics::record(Timestamp now) {
  begin_recording();
  record_some(SIZE_MAX, floor_to(now, step), now);
}

void Metrics::begin_recording() {
  catalog_.commons().meters.gather();
  catalog_.commons().meters.begin_sweep();
}

bool Metrics::record_some(std::size_t most, Timestamp start, Timestamp now) {
  std::vector<queue::Counters*> restless;
  const bool done = catalog_.commons().meters.sweep(most, [&](queue::Counters& counters) {
    const queue::QueueName& name = counters.resource();
    const bool gone = counters.forgotten && counters.readings.empty() && peek(catalog_, name) == nullptr;
    take_counts(counters, start);
    if (queue::Queue* queue = name.is_hidden() ? nullptr : catalog_.find(name)) {
      const queue::Depth depth = depth_of(*queue, now);
      sample(*queue, depth, start);
      // These messages reappear, or come back, with no call to the queue.
      if (depth.visible < depth.total() || queue->backlog.window().count(queue::Phase::departing) > 0)
        restless.push_back(&counters);
    }
    return !gone;
  });
  for (queue::Counters* counters : restless) counters->touch();
  return done;
}

void Metrics::flush() {
  if (open_step_ == Timestamp()) return;
  for (queue::Counters* counters : catalog_.commons().meters.take_alarming()) take_counts(*counters, open_step_);
}

void Metrics::take_counts(queue::Counters& counters, Timestamp start) {
  if (std::exchange(counters.forgotten, false)) erase_history(counters.resource());
  const Origin* origin = origin_of(counters.resource());
  for (queue::Counters::Reading& reading : counters.readings) {
    const Tally fresh = std::exchange(reading.fresh, {});
    for (const Counted& metric : counted_metrics()) {
      const bool own = metric.measure == reading.measure;
      if (fresh.empty() || metric.origin != origin || !(own || metric.zero_with == reading.measure)) continue;
      history_.add(metric_of(*origin, counters.resource(), metric.name), metric.unit, start,
                   own ? metric.shown(fresh) : Tally::of(0, fresh.count));
    }
  }
}

void Metrics::sample(queue::Queue& queue, const queue::Depth& depth, Timestamp start) {
  MetricId metric = metric_of(queue_origin, queue.name, "");
  for (const Gauge& gauge : queue_gauges()) {
    if (gauge.fifo_only && !queue.config.fifo) continue;
    metric.name = gauge.name;
    history_.sample(metric, gauge.unit, gauge.kind, start, gauge.read(queue, depth, start + step));
  }
}

void Metrics::erase_history(const queue::QueueName& resource) {
  const Origin* origin = origin_of(resource);
  if (origin == nullptr) return;
  for (const Counted& metric : counted_metrics()) {
    if (metric.origin == origin) history_.erase(metric_of(*origin, resource, metric.name));
  }
  for (const Gauge& gauge : queue_gauges()) history_.erase(metric_of(*origin, resource, gauge.name));
}

const queue::Queue* peek(const queue::Catalog& catalog, const queue::QueueName& name) {
  const queue::Queue* found = nullptr;
  catalog.for_each(name.arn(), "", [&](const queue::Queue& first) {
    if (first.name == name) found = &first;
    return false;
  });
  return found;
}

aws::Result<> Metrics::put(std::span<const Datum> data, Timestamp now) {
  using namespace std::chrono;
  std::set<std::pair<MetricId, std::string_view>> unknown;
  for (const Datum& datum : data) {
    if (datum.time && (*datum.time < now - weeks(2) || *datum.time > now + most_ahead)) {
      return aws::error(aws::Code::invalid_parameter_value,
                        "A Timestamp must be within the past two weeks and no more than two hours in the future.");
    }
    const auto found = history_.all().find(datum.metric);
    if (found == history_.all().end() || !found->second.contains(datum.unit)) unknown.emplace(datum.metric, datum.unit);
  }
  if (history_.custom_series() + unknown.size() > max_custom_series) {
    return aws::error(aws::Code::cloudwatch_limit_exceeded,
                      "The server keeps at most {} custom metrics. One goes 15 days after its last value.",
                      max_custom_series);
  }
  if (history_.full() || catalog_.commons().disk_nearly_full)
    return aws::error(aws::Code::service_unavailable, "The server has no room for more metric data. Try again later.");
  for (const Datum& datum : data) {
    const Timestamp time = datum.time.value_or(now);
    history_.add(datum.metric, datum.unit, floor_to(time, grain_at(time, now)), datum.tally);
  }
  return {};
}

std::vector<Stream> Metrics::streams(const Source& source, const std::optional<std::string>& unit) const {
  const Timestamp horizon = open_step_ - metric_retention;
  std::vector<Stream> streams;
  if (const auto found = history_.all().find(source.metric); found != history_.all().end()) {
    for (const auto& [name, series] : found->second) streams.push_back({name, &series, false, false, horizon});
  }
  if (source.resource && !source.resource->is_hidden()) {
    const queue::Queue* queue = peek(catalog_, *source.resource);
    if (queue == nullptr) return {};
    const auto metrics = standing_metrics(queue->config.fifo);
    if (const auto standing = std::ranges::find(metrics, source.metric.name, &Standing::name);
        standing != metrics.end()) {
      const Series* series = streams.empty() ? nullptr : streams.front().series;
      const Timestamp first = std::max(horizon, floor_to(queue->config.created_at, step));
      streams = {{standing->unit, series, standing->is_level, true, first, open_step_}};
    }
  }
  if (unit) std::erase_if(streams, [&](const Stream& stream) { return stream.unit != *unit; });
  return streams;
}

std::set<MetricId> Metrics::list(const Filter& filter, std::size_t most, Timestamp now) const {
  std::set<MetricId> found;
  const auto offer = [&](const MetricId& metric) {
    if ((found.size() == most && metric > *found.rbegin()) || !passes(filter, metric)) return;
    found.insert(metric);
    if (found.size() > most) found.erase(std::prev(found.end()));
  };
  const auto is_active = [&](const auto& unit) { return unit.second.latest() > now - filter.active_within; };
  for (const auto& [metric, units] : history_.all()) {
    if (std::ranges::any_of(units, is_active)) offer(metric);
  }
  if (filter.space && *filter.space != queue_origin.space) return found;
  catalog_.for_each(queue::QueueName(filter.region, filter.account, "").arn(), "", [&](const queue::Queue& queue) {
    MetricId metric = metric_of(queue_origin, queue.name, "");
    for (const Standing& standing : standing_metrics(queue.config.fifo)) {
      metric.name = standing.name;
      offer(metric);
    }
    return true;
  });
  return found;
}

void Metrics::load(const queue::Scan& scan) {
  history_.load(scan);
  // What changed in the last step was never sampled, and a queue that was deleted then has left its history.
  std::set<std::pair<std::string_view, std::string_view>> queues;
  catalog_.for_each("", "", [&](const queue::Queue& queue) {
    queue.counters.touch();
    queues.emplace(queue.name.region(), queue.name.name());
    return true;
  });
  std::vector<MetricId> orphans;
  for (const auto& [metric, units] : history_.all()) {
    if (metric.space == queue_origin.space && !queues.contains({metric.region, metric.dimensions.begin()->second}))
      orphans.push_back(metric);
  }
  for (const MetricId& metric : orphans) history_.erase(metric);
}

void Metrics::clear() {
  history_.clear();
  open_step_ = {};
}

}  // namespace nixie::alarm
