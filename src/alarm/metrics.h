#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "alarm/history.h"
#include "queue/attributes.h"
#include "queue/catalog.h"

namespace nixie::alarm {

// A metric, and the resource that it is about if it is one of the server's.
struct Source {
  Source() = default;
  Source(MetricId id, std::string_view account);

  // A name that belongs to the shard which has the metric, and so to the one that has its alarms.
  [[nodiscard]] queue::QueueName home() const;

  MetricId metric;
  std::optional<queue::QueueName> resource;
};

// A metric's values in one unit. Valid until the catalog next changes.
struct Stream {
  std::string_view unit;
  const Series* series = nullptr;  // null if it has always been zero
  bool is_level = false;
  bool zero_when_idle = false;
  Timestamp first;
  Timestamp end = never;

  // As on AWS, a level counts once a minute.
  [[nodiscard]] Tally between(Timestamp from, Timestamp to) const;
};

// Of several units together.
[[nodiscard]] Tally tally_between(std::span<const Stream> streams, Timestamp from, Timestamp to);

// Null if there is none. Unlike `Catalog::find`, it gives the shard nothing to do.
[[nodiscard]] const queue::Queue* peek(const queue::Catalog& catalog, const queue::QueueName& name);

struct Datum {
  MetricId metric;
  std::string unit;
  std::optional<Timestamp> time;
  Tally tally;
};

// Takes a shard's counters and depths into its history, and answers for that. Not thread-safe.
class Metrics {
 public:
  static constexpr std::size_t max_custom_series = 20'000;

  explicit Metrics(queue::Catalog& catalog) : catalog_(catalog), history_(catalog.commons().changes) {}

  // Once `now` is past the open step, ends that, a share in each call, and then opens the one that `now` is in.
  // Returns whether that one is open.
  bool advance(Timestamp now);
  [[nodiscard]] Timestamp open_step() const { return open_step_; }

  // Takes in all that has happened since the last call, as of the step that `now` is in. For a staged past.
  void record(Timestamp now);

  // Stores the counts of dead letters and failures in the batch that causes them.
  void flush();

  // All of the data, or none.
  [[nodiscard]] aws::Result<> put(std::span<const Datum> data, Timestamp now);

  // In that unit, or in each.
  [[nodiscard]] std::vector<Stream> streams(const Source& source, const std::optional<std::string>& unit) const;

  [[nodiscard]] Duration grain_at(Timestamp time, Timestamp now) const { return history_.grain_at(time, now); }

  struct Filter {
    std::string region;
    std::string account;
    std::optional<std::string> space;
    std::optional<std::string> name;
    std::vector<std::pair<std::string, std::optional<std::string>>> dimensions;
    Duration active_within = metric_retention;
    MetricId after;
  };

  // The first that match.
  [[nodiscard]] std::set<MetricId> list(const Filter& filter, std::size_t most, Timestamp now) const;

  [[nodiscard]] std::size_t points() const { return history_.points(); }

  void load(const queue::Scan& scan);
  void clear();

 private:
  void begin_recording();
  bool record_some(std::size_t most, Timestamp start, Timestamp now);
  void take_counts(queue::Counters& counters, Timestamp start);
  void sample(queue::Queue& queue, const queue::Depth& depth, Timestamp start);
  void erase_history(const queue::QueueName& resource);

  queue::Catalog& catalog_;
  History history_;
  Timestamp open_step_;  // zero until the first `advance`
  bool closing_ = false;
};

}  // namespace nixie::alarm
