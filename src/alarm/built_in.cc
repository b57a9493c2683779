#include "alarm/built_in.h"

#include <algorithm>
#include <array>

#include "aws/arn.h"

namespace nixie::alarm {

constexpr Origin queue_origin{"sqs", "AWS/SQS", "QueueName", "", "queue"};

namespace {

using enum queue::Measure;

constexpr Origin topic_origin{"sns", "AWS/SNS", "TopicName", "", "topic"};
constexpr Origin function_origin{"lambda", "AWS/Lambda", "FunctionName", "function:", "function"};
constexpr std::array origins{&queue_origin, &topic_origin, &function_origin};

// clang-format off
constexpr auto counted = std::to_array<Counted>({
    {&queue_origin, sent, false, "NumberOfMessagesSent", "Count", "sent", "Messages sent, apart from those that another queue dead-lettered."},
    {&queue_origin, sent, true, "SentMessageSize", "Bytes", "sent_bytes", "Bytes of the messages sent."},
    {&queue_origin, deduplicated, false, "NumberOfDeduplicatedSentMessages", "Count", "deduplicated", "Sends that repeated an earlier one."},
    {&queue_origin, received, false, "NumberOfMessagesReceived", "Count", "received", "Messages that receives returned."},
    {&queue_origin, empty_receives, false, "NumberOfEmptyReceives", "Count", "empty_receives", "Receives that returned nothing."},
    {&queue_origin, deleted, false, "NumberOfMessagesDeleted", "Count", "deleted", "Deletes that succeeded."},
    {&queue_origin, dead_letters_arrived, false, "NumberOfDeadLetterArrivals", "Count", "dead_letter_arrivals", "Dead letters that arrived."},
    {&queue_origin, expired, false, "NumberOfMessagesExpired", "Count", "expired", "Messages deleted at the end of their retention."},
    {&queue_origin, purged, false, "NumberOfMessagesPurged", "Count", "purged", "Messages deleted by a purge."},

    {&topic_origin, published, false, "NumberOfMessagesPublished", "Count", "published", "Messages published."},
    {&topic_origin, published, true, "PublishSize", "Bytes", "published_bytes", "Bytes of the messages published."},
    {&topic_origin, notifications_delivered, false, "NumberOfNotificationsDelivered", "Count", "delivered", "Notifications delivered."},
    {&topic_origin, notifications_failed, false, "NumberOfNotificationsFailed", "Count", "failed", "Notifications given up.", notifications_delivered},
    {&topic_origin, notifications_filtered_out, false, "NumberOfNotificationsFilteredOut", "Count", "filtered_out", "Notifications that a filter policy rejected."},
    {&topic_origin, notifications_redriven, false, "NumberOfNotificationsRedrivenToDlq", "Count", "redriven", "Notifications sent to a dead-letter queue."},
    {&topic_origin, notifications_failed_to_redrive, false, "NumberOfNotificationsFailedToRedriveToDlq", "Count", "failed_to_redrive", "Notifications that a dead-letter queue did not take."},

    {&function_origin, invocations, false, "Invocations", "Count", "invocations", "Invocations that ended."},
    {&function_origin, function_errors, true, "Errors", "Count", "errors", "Invocations that failed."},
    {&function_origin, throttles, false, "Throttles", "Count", "throttles", "Invocations refused for want of concurrency.", invocations},
    {&function_origin, duration, true, "Duration", "Milliseconds", "busy_seconds", "Time spent in invocations."},
    {&function_origin, concurrent_executions, true, "ConcurrentExecutions", "Count"},
    {&function_origin, async_events_received, false, "AsyncEventsReceived", "Count", "events_received", "Asynchronous events accepted."},
    {&function_origin, async_events_dropped, false, "AsyncEventsDropped", "Count", "events_dropped", "Asynchronous events given up."},
    {&function_origin, dead_letter_errors, false, "DeadLetterErrors", "Count", "dead_letter_errors", "Attempts to dead-letter an event that failed."},
    {&function_origin, destination_delivery_failures, false, "DestinationDeliveryFailures", "Count", "destination_failures", "Attempts to reach a destination that failed."},
    {&function_origin, events_filtered_out, false, "FilteredOutEventCount", "Count", "filtered_out", "Messages that a trigger's filter deleted."},
});
// clang-format on

template <auto Part>
double depth_part(queue::Queue& /*queue*/, const queue::Depth& depth, Timestamp /*end*/) {
  return static_cast<double>(depth.*Part);
}

double age_of_oldest(queue::Queue& queue, const queue::Depth& /*depth*/, Timestamp end) {
  const Timestamp oldest = queue.config.fifo ? queue.backlog.oldest_arrival() : queue.backlog.oldest_arrival(3);
  // An age of zero would not grow.
  return oldest == never ? 0 : std::chrono::duration<double>(std::max(end - oldest, Duration(1))).count();
}

double groups_in_flight(queue::Queue& queue, const queue::Depth& depth, Timestamp /*end*/) {
  return depth.in_flight == 0 ? 0 : static_cast<double>(queue.backlog.window().order().groups_in_flight());
}

constexpr auto gauges = std::to_array<Gauge>({
    {"ApproximateNumberOfMessagesVisible", "Count", SeriesKind::level, false, depth_part<&queue::Depth::visible>},
    {"ApproximateNumberOfMessagesNotVisible", "Count", SeriesKind::level, false, depth_part<&queue::Depth::in_flight>},
    {"ApproximateNumberOfMessagesDelayed", "Count", SeriesKind::level, false, depth_part<&queue::Depth::delayed>},
    {"ApproximateAgeOfOldestMessage", "Seconds", SeriesKind::age, false, age_of_oldest},
    {"ApproximateNumberOfGroupsWithInflightMessages", "Count", SeriesKind::level, true, groups_in_flight},
});

std::vector<Standing> list_standing(bool fifo) {
  std::vector<Standing> list;
  for (const Gauge& gauge : gauges) {
    if (fifo || !gauge.fifo_only) list.push_back({gauge.name, gauge.unit, true});
  }
  for (const Counted& metric : counted) {
    if (metric.origin == &queue_origin && !metric.by_value && (fifo || metric.measure != deduplicated))
      list.push_back({metric.name, metric.unit, false});
  }
  return list;
}

const Origin* origin_of(const MetricId& metric) {
  const auto* found = std::ranges::find(origins, metric.space, &Origin::space);
  const bool fits =
      found != origins.end() && metric.dimensions.size() == 1 && metric.dimensions.contains((*found)->dimension);
  return fits ? *found : nullptr;
}

}  // namespace

const Origin* origin_of(const queue::QueueName& resource) {
  const auto* found = std::ranges::find(origins, resource.service(), &Origin::service);
  const bool fits = found != origins.end() && resource.name().starts_with((*found)->prefix) &&
                    !resource.name().substr((*found)->prefix.size()).contains(':');
  return fits ? *found : nullptr;
}

MetricId metric_of(const Origin& origin, const queue::QueueName& resource, std::string_view name) {
  MetricId metric{.name = std::string(name), .space = std::string(origin.space)};
  metric.region = resource.region();
  metric.dimensions.emplace(origin.dimension, resource.name().substr(origin.prefix.size()));
  return metric;
}

std::optional<queue::QueueName> resource_of(const MetricId& metric, std::string_view account) {
  const Origin* origin = origin_of(metric);
  if (origin == nullptr) return std::nullopt;
  const std::string name = std::string(origin->prefix) + metric.dimensions.begin()->second;
  return queue::QueueName::of_resource(aws::arn_of(origin->service, metric.region, account, name));
}

std::span<const Counted> counted_metrics() {
  return counted;
}

std::span<const Gauge> queue_gauges() {
  return gauges;
}

std::span<const Standing> standing_metrics(bool fifo) {
  static const std::array lists{list_standing(false), list_standing(true)};
  return lists.at(fifo ? 1 : 0);
}

bool is_built_in(const MetricId& metric) {
  const Origin* origin = origin_of(metric);
  const auto matches = [&](const Counted& known) { return known.origin == origin && known.name == metric.name; };
  return std::ranges::any_of(counted, matches) ||
         (origin == &queue_origin && std::ranges::count(gauges, metric.name, &Gauge::name) > 0);
}

}  // namespace nixie::alarm
