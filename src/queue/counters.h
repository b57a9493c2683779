#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "queue/ids.h"
#include "queue/message.h"

namespace nixie::queue {

// What is counted of queues, topics and functions. alarm/built_in.cc gives their names in CloudWatch and Prometheus.
enum class Measure : std::uint8_t {
  sent,  // the value is the message's size
  deduplicated,
  received,
  empty_receives,
  deleted,
  expired,
  purged,
  dead_letters_arrived,

  published,  // the value is the message's size
  notifications_delivered,
  notifications_failed,
  notifications_filtered_out,
  notifications_redriven,
  notifications_failed_to_redrive,

  invocations,
  function_errors,  // 0 or 1 for each invocation
  throttles,
  duration,               // in milliseconds
  concurrent_executions,  // as each invocation starts
  async_events_received,
  async_events_dropped,
  dead_letter_errors,
  destination_delivery_failures,
  events_filtered_out,
};

// Whether it counts dead letters, losses or failures, of which even one should raise an alert.
[[nodiscard]] bool is_alarming(Measure measure);

// The statistics of some values.
struct Tally {
  double count = 0;
  double sum = 0;
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();

  [[nodiscard]] static Tally of(double value, double times = 1) { return {times, value * times, value, value}; }
  [[nodiscard]] bool empty() const { return count == 0; }

  void add(const Tally& other) {
    if (other.empty()) return;
    count += other.count;
    sum += other.sum;
    minimum = std::min(minimum, other.minimum);
    maximum = std::max(maximum, other.maximum);
  }
};

// Counts that are made off the shard's thread, until the shard gathers them. Thread-safe.
class SharedCounters {
 public:
  void note(Measure measure, double value = 1);
  [[nodiscard]] std::map<Measure, Tally> take();

 private:
  std::mutex mutex_;
  std::map<Measure, Tally> tallies_;
};

class Meters;

// What has happened to one resource since its shard loaded.
class Counters {
 public:
  struct Reading {
    Measure measure;
    Tally total;
    Tally fresh;  // since it was last taken into the history
  };

  Counters(QueueName resource, Meters& meters) : resource_(std::move(resource)), meters_(meters) {}

  void note(Measure measure, double value = 1) { note(measure, Tally::of(value)); }
  void note(Measure measure, const Tally& tally);

  // Says that the resource's depth or age may have changed.
  void touch();

  [[nodiscard]] Tally total(Measure measure) const;
  [[nodiscard]] const QueueName& resource() const { return resource_; }

  std::array<std::uint64_t, death_reasons> deaths{};  // by DeathReason
  std::vector<Reading> readings;
  bool forgotten = false;  // its history is that of a resource that has been deleted

 private:
  friend class Meters;

  QueueName resource_;
  Meters& meters_;
  bool touched_ = false;
  bool alarming_ = false;
};

// The counters of a shard's resources, and which of them have changed. Not thread-safe.
class Meters {
 public:
  // Only a queue may keep the result past this turn.
  [[nodiscard]] Counters& of(const QueueName& resource);

  // For a resource that has been deleted. Its counts go at once, and its history within a step.
  void forget(const QueueName& resource);

  // For other threads to count with. `gather` adds what they have counted to the resource's counters.
  [[nodiscard]] std::shared_ptr<SharedCounters> share(const QueueName& resource);
  void gather();

  [[nodiscard]] const std::map<QueueName, Counters>& all() const { return by_resource_; }

  // Lines up those that have been touched since the last call.
  void begin_sweep();

  // Shows `keep` some of that line, and erases those of which it is false. Returns whether the line has ended.
  bool sweep(std::size_t most, const std::function<bool(Counters&)>& keep);

  // Those that have counted a dead letter or a failure since the last call. Such a count must not be lost in a crash.
  std::vector<Counters*> take_alarming();

 private:
  friend class Counters;

  std::map<QueueName, Counters> by_resource_;
  std::map<QueueName, std::shared_ptr<SharedCounters>> shared_;
  std::vector<Counters*> touched_;
  std::vector<Counters*> unswept_;
  std::vector<Counters*> alarming_;
};

inline void Counters::touch() {
  if (!std::exchange(touched_, true)) meters_.touched_.push_back(this);
}

}  // namespace nixie::queue
