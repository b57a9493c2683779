// GET /metrics, for Prometheus.
#include <algorithm>

#include "alarm/built_in.h"
#include "alarm/watch.h"
#include "api/endpoints.h"
#include "api/metrics/cluster_gauges.h"
#include "api/metrics/exposition.h"
#include "api/protocols.h"
#include "queue/advance.h"

namespace nixie::api {
namespace {

// What the shard copies of one resource. The page is written on another thread.
struct ResourceSample {
  queue::QueueName name;
  std::array<std::uint64_t, queue::death_reasons> deaths;
  std::vector<queue::Counters::Reading> readings;
  std::optional<queue::Depth> depth;
  Duration oldest_age{};
  std::optional<queue::QueueName> dead_letter_queue;
};

struct ShardSamples {
  std::vector<ResourceSample> resources;
  std::vector<std::pair<queue::QueueName, alarm::State>> alarms;
  bool disk_nearly_full = false;

  void take(queue::Catalog& catalog, Timestamp now) {
    queue::Meters& meters = catalog.commons().meters;
    meters.gather();
    resources.reserve(resources.size() + meters.all().size());
    for (const auto& [name, counters] : meters.all()) {
      ResourceSample sample{name, counters.deaths, counters.readings};
      if (const queue::Queue* queue = alarm::peek(catalog, name)) {
        sample.depth = queue->backlog.depth(now);
        // Only a queue with hidden messages can be behind the time.
        if (sample.depth->visible < sample.depth->total()) sample.depth = depth_of(*catalog.find(name), now);
        sample.oldest_age = now - std::min(now, queue->backlog.oldest_arrival());
        if (queue->config.redrive) sample.dead_letter_queue = queue->config.redrive->target;
      }
      if (sample.depth || !sample.readings.empty() || !counters.forgotten) resources.push_back(std::move(sample));
    }
    for (const auto& [arn, alarm] : catalog.annex<alarm::Watch>().alarms())
      alarms.emplace_back(alarm.arn, alarm.status.state);
    disk_nearly_full |= catalog.commons().disk_nearly_full;
  }
};

void expose_depths(Exposition& page, const std::vector<ResourceSample>& resources) {
  auto& messages = page.metric("nixie_queue_messages", "gauge", "Messages in a queue, by state.");
  auto& age = page.metric("nixie_queue_oldest_message_age_seconds", "gauge",
                          "Time since the oldest message arrived in this queue.");
  auto& policies =
      page.metric("nixie_queue_redrive_policy_info", "gauge", "Names the dead-letter queue of a source queue.");
  auto& pending = page.metric("nixie_pending_deliveries", "gauge",
                              "Notifications or events that wait for a subscription or a function.");
  for (const ResourceSample& sample : resources) {
    if (!sample.depth) continue;
    const queue::QueueName& name = sample.name;
    if (name.is_hidden()) {
      pending.add(Exposition::labels({{"target", name.arn()}}), static_cast<double>(sample.depth->total()));
      continue;
    }
    const std::string labels = Exposition::labels({{"queue", name.name()}, {"region", name.region()}});
    messages.add(labels + R"(,state="visible")", static_cast<double>(sample.depth->visible));
    messages.add(labels + R"(,state="in_flight")", static_cast<double>(sample.depth->in_flight));
    messages.add(labels + R"(,state="delayed")", static_cast<double>(sample.depth->delayed));
    age.add(labels, std::chrono::duration<double>(sample.oldest_age).count());
    if (const auto& target = sample.dead_letter_queue)
      policies.add(Exposition::labels({{"queue", target->name()}, {"region", name.region()}, {"source", name.name()}}),
                   1);
  }
}

void expose_counts(Exposition& page, const std::vector<ResourceSample>& resources) {
  std::vector<std::pair<const alarm::Counted*, Exposition::Metric*>> metrics;
  for (const alarm::Counted& counted : alarm::counted_metrics()) {
    if (counted.prometheus.empty()) continue;
    const std::string name = fmt::format("nixie_{}_{}_total", counted.origin->noun, counted.prometheus);
    metrics.emplace_back(&counted, &page.metric(name, "counter", counted.help));
  }
  for (const ResourceSample& sample : resources) {
    const alarm::Origin* origin = alarm::origin_of(sample.name);
    if (origin == nullptr) continue;
    const std::string labels = Exposition::labels(
        {{origin->noun, sample.name.name().substr(origin->prefix.size())}, {"region", sample.name.region()}});
    for (const auto& [counted, metric] : metrics) {
      if (counted->origin != origin) continue;
      const auto reading = std::ranges::find(sample.readings, counted->measure, &queue::Counters::Reading::measure);
      if (reading != sample.readings.end()) {
        metric->add(labels, counted->shown(reading->total).sum / (counted->unit == "Milliseconds" ? 1000 : 1));
      } else if (queue::is_alarming(counted->measure)) {
        // Prometheus sees no increase in a counter that starts at one.
        metric->add(labels, 0);
      }
    }
  }
}

void expose_deaths(Exposition& page, const std::vector<ResourceSample>& resources) {
  auto& deaths =
      page.metric("nixie_deaths_total", "counter", "Messages dead-lettered, by the ARN that they left and the reason.");
  for (const ResourceSample& sample : resources) {
    for (std::size_t index = 0; index < queue::death_reasons; ++index) {
      const auto reason = static_cast<queue::DeathReason>(index);
      const bool expected = sample.dead_letter_queue && reason == queue::DeathReason::max_receives;
      if (sample.deaths.at(index) == 0 && !expected) continue;
      deaths.add(Exposition::labels({{"source", sample.name.arn()}, {"reason", name_of(reason)}}),
                 static_cast<double>(sample.deaths.at(index)));
    }
  }
}

void expose_alarms(Exposition& page, const ShardSamples& samples) {
  auto& states = page.metric("nixie_alarm_state", "gauge", "1 for the state that a CloudWatch alarm is in.");
  for (const auto& [arn, state] : samples.alarms) {
    const std::string_view name = arn.name().substr(arn.name().find(':') + 1);
    states.add(Exposition::labels({{"alarm", name}, {"region", arn.region()}, {"state", name_of(state)}}), 1);
  }
}

void expose_telemetry(Exposition& page, const Telemetry& telemetry) {
  auto& latency = page.metric("nixie_request_duration_seconds", "histogram",
                              "Time to answer a request, with any wait of a long poll.");
  auto& errors = page.metric("nixie_request_errors_total", "counter", "Requests that failed, by whose fault.");
  for (const Telemetry::Requests& requests : telemetry.requests()) {
    if (requests.latency.total_seconds() == 0) continue;
    const std::string labels = Exposition::labels({{"service", requests.service}, {"action", requests.action}});
    latency.add(labels, requests.latency);
    errors.add(labels + R"(,fault="client")", static_cast<double>(requests.client_errors));
    errors.add(labels + R"(,fault="server")", static_cast<double>(requests.server_errors));
  }
  page.metric("nixie_commit_duration_seconds", "histogram", "Time to store one batch of changes.")
      .add("", telemetry.commits());
}

Task<http::Response> serve_metrics(Call& call) {
  ShardSamples samples;
  for (const auto& shard : call.shards) {
    auto taken = call.on_shard(*shard, [&](queue::Catalog& catalog, queue::Turn& turn) {
      samples.take(catalog, turn.now);
      return Step();
    });
    const aws::Result<> result = co_await taken;
    // Each machine reports the shards that it owns.
    if (!result && result.error().code != aws::Code::not_owner) co_return error_response(call.request, result.error());
  }
  auto background = call.in_background();
  co_await background;
  Exposition page;
  expose_depths(page, samples.resources);
  expose_counts(page, samples.resources);
  expose_deaths(page, samples.resources);
  expose_alarms(page, samples);
  expose_telemetry(page, call.backend.telemetry);
  if (call.backend.peers != nullptr) expose_cluster(page, *call.backend.peers);
  page.metric("nixie_disk_nearly_full", "gauge", "1 while sends are refused for want of disk space.")
      .add("", samples.disk_nearly_full ? 1 : 0);
  co_return http::Response{.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = page.text()};
}

// A queue that is named "metrics" can still be called at this path.
bool claims_metrics(const http::Request& request) {
  return request.method == "GET" && request.path() == "/metrics" && !request.query().contains("Action=");
}

}  // namespace

const Endpoint metrics_endpoint{claims_metrics, serve_metrics};

}  // namespace nixie::api
