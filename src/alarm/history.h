#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "alarm/series.h"

namespace nixie::alarm {

inline constexpr Duration metric_retention = std::chrono::days(15);
inline constexpr Duration most_ahead = std::chrono::hours(2);  // of the present, for a time that a user gives

// The series of a shard's metrics, within a budget of points. Not thread-safe.
class History {
 public:
  using ByUnit = std::map<std::string, Series, std::less<>>;

  // The record that names a series.
  struct Heading {
    MetricId metric;
    std::string unit;
    SeriesKind kind = SeriesKind::events;

    [[nodiscard]] std::string encode() const;
    [[nodiscard]] static Heading decode(std::string_view record);
  };

  explicit History(Changes& changes, std::size_t budget = 1'000'000) : changes_(changes), budget_(budget) {}

  void add(const MetricId& metric, std::string_view unit, Timestamp start, const Tally& tally);
  void sample(const MetricId& metric, std::string_view unit, SeriesKind kind, Timestamp start, double value);
  void erase(const MetricId& metric);

  // What data of this age is kept by: a step, a minute or an hour.
  [[nodiscard]] Duration grain_at(Timestamp time, Timestamp now) const;

  // Once a step: merges and drops the old points of some series. Over the budget, it does so to younger ones.
  void tidy(Timestamp now);

  [[nodiscard]] const std::map<MetricId, ByUnit>& all() const { return metrics_; }
  [[nodiscard]] std::size_t points() const { return points_; }
  [[nodiscard]] bool full() const { return points_ >= 2 * budget_; }

  // Of series outside the AWS/ namespaces.
  [[nodiscard]] std::size_t custom_series() const { return custom_series_; }

  void load(const queue::Scan& scan);
  void clear();

 private:
  [[nodiscard]] Horizons horizons_at(Timestamp now) const;
  Series& series(const MetricId& metric, std::string_view unit, SeriesKind kind);
  Series& adopt(const MetricId& metric, std::string_view unit, Series series);
  void drop(const MetricId& metric, Series& series);

  template <class Change>
  void change(Series& series, Change body) {
    points_ -= series.size();
    body(series);
    points_ += series.size();
  }

  Changes& changes_;
  std::size_t budget_;
  std::map<MetricId, ByUnit> metrics_;
  std::size_t points_ = 0;
  std::size_t custom_series_ = 0;
  std::uint64_t last_id_ = 0;
  MetricId tidied_;   // the last that was
  int halvings_ = 0;  // of the horizons
};

}  // namespace nixie::alarm
