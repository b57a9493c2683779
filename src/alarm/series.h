#pragma once

#include <cstdint>
#include <vector>

#include "alarm/metric.h"
#include "queue/records.h"

namespace nixie::alarm {

enum class SeriesKind : std::uint8_t {
  events,  // values that were reported at their times
  level,   // has a value in every step, and is zero before its first point
  age,     // a level that grows by one each second unless it is zero
};

// Points before these times are merged into minutes, merged into hours, and dropped. The first is the start of a
// minute, and the second of an hour.
struct Horizons {
  Timestamp minutes;
  Timestamp hours;
  Timestamp end;
};

// One metric's values over time, and their records. A level gets a point only when it does something unforeseen, so
// an idle queue costs neither memory nor writes. All times given to it are the starts of steps.
class Series {
 public:
  Series(queue::QueueId id, SeriesKind kind, Changes& changes) : id_(id), kind_(kind), changes_(&changes) {}

  // For events.
  void add(Timestamp start, const Tally& tally);

  // For a level: its value as the step ends. A step before the latest point's end is ignored.
  void sample(Timestamp start, double value);

  // A level counts once in each step. Events that have been merged count at the start of their minute or hour.
  [[nodiscard]] Tally between(Timestamp from, Timestamp to) const;

  void coarsen(const Horizons& horizons);
  void clear();
  void restore(const Record& record);

  [[nodiscard]] queue::QueueId id() const { return id_; }
  [[nodiscard]] SeriesKind kind() const { return kind_; }
  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] Timestamp latest() const { return points_.empty() ? Timestamp() : points_.back().end; }

 private:
  struct Point {
    Timestamp start;
    Timestamp end;
    Tally tally;
    double last = 0;  // of a level
  };

  [[nodiscard]] Tally level_between(Timestamp from, Timestamp to) const;
  [[nodiscard]] double foreseen(const Point* after, Timestamp time) const;
  void merge(Duration width, Timestamp before);
  void store(const Point& point);
  [[nodiscard]] Key key(const Point& point) const;

  queue::QueueId id_;
  SeriesKind kind_;
  Changes* changes_;
  std::vector<Point> points_;  // in order, and apart
};

}  // namespace nixie::alarm
