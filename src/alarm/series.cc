#include "alarm/series.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace nixie::alarm {

void Series::add(Timestamp start, const Tally& tally) {
  auto point = std::ranges::upper_bound(points_, start, {}, &Point::end);
  if (point == points_.end() || point->start > start) point = points_.insert(point, {start, start + step});
  point->tally.add(tally);
  store(*point);
}

void Series::sample(Timestamp start, double value) {
  const double expected = foreseen(points_.empty() ? nullptr : &points_.back(), start + step);
  if (start < latest() || std::abs(value - expected) < 1e-4) return;
  store(points_.emplace_back(Point{start, start + step, Tally::of(value), value}));
}

double Series::foreseen(const Point* after, Timestamp time) const {
  if (after == nullptr || after->last == 0) return 0;
  return after->last + (kind_ == SeriesKind::age ? std::chrono::duration<double>(time - after->end).count() : 0);
}

Tally Series::between(Timestamp from, Timestamp to) const {
  if (kind_ != SeriesKind::events) return level_between(from, to);
  Tally tally;
  auto point = std::ranges::lower_bound(points_, from, {}, &Point::start);
  for (; point != points_.end() && point->start < to; ++point) tally.add(point->tally);
  return tally;
}

Tally Series::level_between(Timestamp from, Timestamp to) const {
  Tally tally;
  auto next = std::ranges::upper_bound(points_, from, {}, &Point::end);
  while (from < to) {
    const bool in_point = next != points_.end() && next->start <= from;
    const Timestamp until = next == points_.end() ? to : std::min(to, in_point ? next->end : next->start);
    const auto steps = static_cast<double>((until - from).count()) / step.count();
    if (in_point) {
      const Tally& whole = (next++)->tally;
      tally.add({steps, steps * value_of(whole, Statistic::average), whole.minimum, whole.maximum});
    } else {
      const Point* previous = next == points_.begin() ? nullptr : &next[-1];
      const double first = foreseen(previous, from + step);
      const double last = foreseen(previous, until);
      tally.add({steps, steps * (first + last) / 2, first, last});
    }
    from = until;
  }
  return tally;
}

void Series::coarsen(const Horizons& horizons) {
  auto kept = std::ranges::upper_bound(points_, horizons.end, {}, &Point::end);
  // What a level has been since then is known only from this point.
  if (kept != points_.begin() && kept[-1].last != 0) --kept;
  std::for_each(points_.begin(), kept, [&](const Point& point) { changes_->erase(key(point)); });
  points_.erase(points_.begin(), kept);
  merge(std::chrono::hours(1), horizons.hours);
  merge(std::chrono::minutes(1), horizons.minutes);
  if (points_.capacity() > 2 * points_.size()) points_.shrink_to_fit();
}

void Series::merge(Duration width, Timestamp before) {
  std::vector<Point> merged;
  auto next = points_.begin();
  while (next != points_.end() && next->start < before) {
    const Timestamp start = floor_to(next->start, width);
    const Timestamp end = start + width;
    const auto after = std::ranges::lower_bound(next, points_.end(), end, {}, &Point::start);
    if (after - next == 1) {
      merged.push_back(*next);
    } else {
      std::for_each(next, after, [&](const Point& point) { changes_->erase(key(point)); });
      store(merged.emplace_back(Point{start, end, between(start, end), foreseen(&after[-1], end)}));
    }
    next = after;
  }
  points_.erase(std::ranges::copy(merged, points_.begin()).out, next);
}

void Series::clear() {
  for (const Point& point : std::exchange(points_, {})) changes_->erase(key(point));
}

Key Series::key(const Point& point) const {
  return key_of(queue::RecordType::metric, id_, epoch_millis(point.start));
}

void Series::store(const Point& point) {
  std::string record = queue::new_record();
  ByteWriter out(record);
  out.time(point.end);
  const auto& [count, sum, minimum, maximum] = point.tally;
  for (const double value : {count, sum, minimum, maximum, point.last}) out.fixed(std::bit_cast<std::uint64_t>(value));
  changes_->put(key(point), std::move(record));
}

void Series::restore(const Record& record) {
  ByteReader in = queue::read_record(*record.value);
  const auto real = [&] { return std::bit_cast<double>(in.fixed()); };
  const Timestamp start = from_epoch_millis(static_cast<std::int64_t>(queue::fields_of(record.key).number));
  const Timestamp end = in.time();
  if (end <= start || end > start + std::chrono::hours(1)) throw DamagedRecord("a point has no width, or too much");
  points_.push_back({start, end, {real(), real(), real(), real()}, real()});
}

}  // namespace nixie::alarm
