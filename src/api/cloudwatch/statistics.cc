// GetMetricStatistics.
#include "api/cloudwatch/grid.h"
#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

constexpr std::int64_t max_statistics_points = 1440;

struct StatisticsRequest {
  alarm::MetricName metric;
  Span span;
  std::optional<std::int64_t> period;
  std::vector<std::string> statistics;
  std::vector<std::string> extended;
  std::optional<std::string> unit;

  void describe(auto& field) {
    metric.describe(field);
    span.describe(field);
    field("Period", period);
    field("Statistics", statistics);
    field("ExtendedStatistics", extended);
    field("Unit", unit);
  }
};

struct ShownPoint {
  Timestamp time;
  std::string unit;
  std::vector<std::pair<alarm::Statistic, double>> values;

  void describe(auto& field) {
    field("Timestamp", time);
    for (auto& [statistic, value] : values) field(aws::Name(name_of(statistic), name_of(statistic)), value);
    field("Unit", unit);
  }
};

struct Statistics {
  std::string label;
  std::vector<ShownPoint> points;

  void describe(auto& field) {
    field("Label", label);
    field("Datapoints", aws::EvenIfEmpty{points});
  }
};

Outcome<Statistics> read_statistics(Catalog& catalog, Turn& turn, const alarm::MetricId& metric,
                                    const std::optional<std::string>& unit, const Grid& asked,
                                    const std::set<alarm::Statistic>& wanted) {
  Statistics reply{metric.name};
  const alarm::Metrics& metrics = watch_of(catalog).metrics();
  const Grid grid = asked.aligned(metrics, turn.now);
  for (const alarm::Stream& stream : metrics.streams({metric, account_id}, unit)) {
    for (std::int64_t i = 0; i < grid.count; ++i) {
      const alarm::Tally tally = stream.between(grid.at(i), grid.at(i + 1));
      if (tally.empty() || !grid.is_kept(i, metrics, turn.now)) continue;
      ShownPoint& point = reply.points.emplace_back(ShownPoint{grid.at(i), std::string(stream.unit)});
      for (const alarm::Statistic statistic : wanted) point.values.emplace_back(statistic, value_of(tally, statistic));
    }
  }
  return reply;
}

Reply<Statistics> get_metric_statistics(Call& call, StatisticsRequest& request) {
  NIXIE_CO_TRY(refuse_if(!request.extended.empty(), "percentiles (ExtendedStatistics)", "Use Statistics."));
  const auto metric = request.metric.in(call.region);
  NIXIE_CO_TRY(metric);
  NIXIE_CO_TRY(alarm::check_unit(request.unit));
  const auto grid = request.span.in_periods(request.period);
  NIXIE_CO_TRY(grid);
  if (const auto asked = (*request.span.end - *request.span.start) / grid->period; asked > max_statistics_points) {
    co_return aws::error(aws::Code::cloudwatch_invalid_combination,
                         "You have requested up to {} datapoints, which exceeds the limit of {}. You may reduce the "
                         "datapoints requested by increasing Period, or decreasing the time range.",
                         asked, max_statistics_points);
  }
  std::set<alarm::Statistic> wanted;
  for (const std::string& name : request.statistics) {
    const auto statistic = alarm::statistic_named("statistics", name);
    NIXIE_CO_TRY(statistic);
    wanted.insert(*statistic);
  }
  if (wanted.empty())
    co_return aws::error(aws::Code::cloudwatch_invalid_combination, "Name at least one of Statistics.");
  auto asked = shard::ask_owner<read_statistics>(call, home_of(*metric), *metric, request.unit, *grid, wanted);
  co_return co_await asked;
}

}  // namespace

void add_statistics(Actions& actions) {
  actions.add<get_metric_statistics>("GetMetricStatistics");
}

}  // namespace nixie::api::cloudwatch
