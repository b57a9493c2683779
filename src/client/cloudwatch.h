#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "client/connection.h"

// CloudWatch's alarms, as far as they concern queues. Each call waits for its reply.
namespace nixie::client {

inline constexpr std::string_view depth_metric = "ApproximateNumberOfMessagesVisible";

struct QueueMetric {
  std::string queue;
  std::string name;
};

struct Alarm {
  std::string name;
  std::vector<QueueMetric> metrics;  // several, if it uses metric math
  std::vector<std::string> actions;  // those on entering ALARM; none if they are disabled
};

// The alarm of this name, or with none all the region's.
[[nodiscard]] Called<std::vector<Alarm>> describe_alarms(Connection& connection, const std::string& region,
                                                         const std::string& name = {});

struct DepthAlarm {
  std::string name;
  std::string queue;
  std::string topic;  // an ARN
  std::chrono::seconds period{};
};

// It fires when the queue holds any message.
[[nodiscard]] Called<void> put_alarm(Connection& connection, const std::string& region, const DepthAlarm& alarm);

}  // namespace nixie::client
