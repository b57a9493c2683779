#include "alarm/history.h"

#include <algorithm>

#include "alarm/built_in.h"

namespace nixie::alarm {
namespace {

using namespace std::chrono_literals;

constexpr int most_halvings = 8;

// It sorts before the series' points.
Key heading_key(queue::QueueId series) {
  return key_of(queue::RecordType::metric, series);
}

}  // namespace

std::string History::Heading::encode() const {
  std::string record = queue::new_record();
  ByteWriter out(record);
  out.number(std::to_underlying(kind)).text(unit).text(metric.region).text(metric.space).text(metric.name);
  out.map(metric.dimensions);
  return record;
}

History::Heading History::Heading::decode(std::string_view record) {
  ByteReader in = queue::read_record(record);
  Heading heading{.kind = in.choice(SeriesKind::age)};
  MetricId& metric = heading.metric;
  for (std::string* part : {&heading.unit, &metric.region, &metric.space, &metric.name}) *part = in.text();
  metric.dimensions = in.map();
  if (is_reserved(metric.space) && metric.dimensions.empty()) throw DamagedRecord("a metric names no resource");
  return heading;
}

void History::add(const MetricId& metric, std::string_view unit, Timestamp start, const Tally& tally) {
  change(series(metric, unit, SeriesKind::events), [&](Series& found) { found.add(start, tally); });
}

void History::sample(const MetricId& metric, std::string_view unit, SeriesKind kind, Timestamp start, double value) {
  if (value == 0 && !metrics_.contains(metric)) return;
  change(series(metric, unit, kind), [&](Series& found) { found.sample(start, value); });
}

Series& History::series(const MetricId& metric, std::string_view unit, SeriesKind kind) {
  ByUnit& units = metrics_[metric];
  if (const auto found = units.find(unit); found != units.end()) return found->second;
  const queue::QueueId id{++last_id_};
  changes_.put(heading_key(id), Heading{metric, std::string(unit), kind}.encode());
  return adopt(metric, unit, Series(id, kind, changes_));
}

Series& History::adopt(const MetricId& metric, std::string_view unit, Series series) {
  if (!is_reserved(metric.space)) ++custom_series_;
  return metrics_[metric].emplace(unit, std::move(series)).first->second;
}

void History::drop(const MetricId& metric, Series& series) {
  if (!is_reserved(metric.space)) --custom_series_;
  change(series, [](Series& found) { found.clear(); });
  changes_.erase(heading_key(series.id()));
}

void History::erase(const MetricId& metric) {
  const auto found = metrics_.find(metric);
  if (found == metrics_.end()) return;
  for (auto& [unit, series] : found->second) drop(metric, series);
  metrics_.erase(found);
}

void History::clear() {
  while (!metrics_.empty()) erase(metrics_.begin()->first);
  halvings_ = 0;
}

Horizons History::horizons_at(Timestamp now) const {
  const auto ago = [&](Duration span) { return now - span / (1 << halvings_); };
  return {floor_to(ago(1h), 1min), floor_to(ago(24h), 1h), ago(metric_retention)};
}

Duration History::grain_at(Timestamp time, Timestamp now) const {
  const Horizons horizons = horizons_at(now);
  return time < horizons.hours ? Duration(1h) : time < horizons.minutes ? Duration(1min) : step;
}

void History::tidy(Timestamp now) {
  const Horizons horizons = horizons_at(now);
  const std::size_t steps_per_round = points_ > budget_ ? 6 : 60;
  auto next = metrics_.upper_bound(tidied_);
  for (std::size_t left = metrics_.size() / steps_per_round + 20; left > 0 && next != metrics_.end(); --left) {
    tidied_ = next->first;
    for (auto unit = next->second.begin(); unit != next->second.end();) {
      change(unit->second, [&](Series& series) { series.coarsen(horizons); });
      const bool spent = unit->second.size() == 0;
      if (spent) drop(next->first, unit->second);
      unit = spent ? next->second.erase(unit) : std::next(unit);
    }
    next = next->second.empty() ? metrics_.erase(next) : std::next(next);
  }
  if (next != metrics_.end()) return;
  tidied_ = {};
  if (points_ > budget_) halvings_ = std::min(halvings_ + 1, most_halvings);
  if (points_ < budget_ / 3) halvings_ = std::max(halvings_ - 1, 0);
}

void History::load(const queue::Scan& scan) {
  Series* current = nullptr;
  scan(range_of(queue::RecordType::metric), [&](const Record& record) {
    const queue::QueueId id = queue::fields_of(record.key).queue;
    if (current != nullptr && current->id() == id) return change(*current, [&](Series& to) { to.restore(record); });
    if (record.key != heading_key(id).bytes) throw DamagedRecord("a point belongs to no metric");
    const auto [metric, unit, kind] = Heading::decode(*record.value);
    last_id_ = std::to_underlying(id);
    current = &adopt(metric, unit, Series(id, kind, changes_));
  });
}

}  // namespace nixie::alarm
