// GetMetricData.
#include "api/cloudwatch/grid.h"
#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

constexpr std::int64_t max_data_points = 100'800;
constexpr std::size_t max_queries = 500;

// Of periods, whether or not they have data.
constexpr std::int64_t max_reads_per_page = 500'000;

struct MetricStat {
  alarm::MetricName metric;
  std::optional<std::int64_t> period;
  std::string statistic;
  std::optional<std::string> unit;

  void describe(auto& field) {
    field("Metric", metric);
    field("Period", period);
    field("Stat", statistic);
    field("Unit", unit);
  }
};

struct Query {
  std::string id;
  std::optional<MetricStat> stat;
  std::optional<std::string> expression;
  std::optional<std::string> label;
  bool return_data = true;
  std::optional<std::string> account;

  void describe(auto& field) {
    field("Id", id);
    field("MetricStat", stat);
    field("Expression", expression);
    field("Label", label);
    field("ReturnData", return_data);
    field("AccountId", account);
  }
};

struct DataRequest {
  std::vector<Query> queries;
  Span span;
  std::optional<std::string> scan_by;
  std::int64_t most = max_data_points;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("MetricDataQueries", queries);
    span.describe(field);
    field("ScanBy", scan_by);
    field("MaxDatapoints", most);
    field("NextToken", token);
  }
};

struct QueryResult {
  std::string id;
  std::string label;
  std::vector<Timestamp> times;
  std::vector<double> values;
  bool complete = true;

  void describe(auto& field) {
    field("Id", id);
    field("Label", label);
    field("Timestamps", aws::EvenIfEmpty{times});
    field("Values", aws::EvenIfEmpty{values});
    field("StatusCode", complete ? "Complete" : "PartialData");
  }
};

struct DataPage {
  std::vector<QueryResult> results;
  std::vector<Nothing> messages;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("MetricDataResults", aws::EvenIfEmpty{results});
    field("Messages", aws::EvenIfEmpty{messages});
    field("NextToken", token);
  }
};

struct Plan {
  std::string id;
  std::string label;
  alarm::MetricId metric;
  std::optional<std::string> unit;
  alarm::Statistic statistic;
  Grid grid;
};

aws::Result<Plan> plan_of(const Query& query, const Span& span, const std::string& region) {
  NIXIE_TRY(refuse_if(query.expression.has_value(), "metric math (Expression)", "Give each query a MetricStat."));
  NIXIE_TRY(refuse_if(query.account && *query.account != account_id, "other accounts", "Leave AccountId out."));
  NIXIE_TRY(alarm::check_text("Id", query.id, 1, 255));
  NIXIE_TRY(alarm::check_text("Label", query.label.value_or(""), 0, 1024));
  NIXIE_TRY(refuse_if(query.label && query.label->contains("${"), "dynamic labels", "Give a plain Label."));
  if (!query.stat) return aws::missing_parameter("MetricStat");
  NIXIE_TRY(alarm::check_unit(query.stat->unit));
  auto metric = query.stat->metric.in(region);
  NIXIE_TRY(metric);
  const auto statistic = alarm::statistic_named("stat", query.stat->statistic);
  NIXIE_TRY(statistic);
  const auto grid = span.in_periods(query.stat->period);
  NIXIE_TRY(grid);
  return Plan{query.id, query.label.value_or(metric->name), *metric, query.stat->unit, *statistic, *grid};
}

aws::Result<std::vector<Plan>> plans_of(const DataRequest& request, const std::string& region) {
  if (request.queries.empty() || request.queries.size() > max_queries || request.most < 1) {
    return aws::error(aws::Code::cloudwatch_validation,
                      "MetricDataQueries must have from 1 to {} members, and MaxDatapoints must be at least 1.",
                      max_queries);
  }
  std::vector<Plan> plans;
  std::set<std::string_view> ids;
  for (const Query& query : request.queries) {
    auto plan = plan_of(query, request.span, region);
    NIXIE_TRY(plan);
    if (!ids.insert(query.id).second)
      return aws::error(aws::Code::cloudwatch_validation, "Two queries have the Id {}.", aws::excerpt(query.id));
    if (query.return_data) plans.push_back(std::move(*plan));
  }
  return plans;
}

// Where a page has got to, and what it still has room for.
struct Progress {
  bool ascending = false;
  std::size_t plan = 0;
  std::int64_t periods = 0;  // of that plan, in the order of the scan
  std::int64_t points_left = 0;
  std::int64_t reads_left = max_reads_per_page;
};

QueryResult read_plan(const alarm::Metrics& metrics, const Plan& plan, Timestamp now, Progress& progress) {
  QueryResult result{plan.id, plan.label};
  const std::vector<alarm::Stream> streams = metrics.streams({plan.metric, account_id}, plan.unit);
  const Grid grid = plan.grid.aligned(metrics, now);
  // Only these periods can have data.
  const std::int64_t first = grid.place_of(now - alarm::metric_retention);
  const std::int64_t limit = streams.empty() ? first : grid.place_of(now + alarm::most_ahead + grid.period);
  progress.periods = std::max(progress.periods, progress.ascending ? first : grid.count - limit);
  for (; progress.periods < (progress.ascending ? limit : grid.count - first); ++progress.periods) {
    const std::int64_t index = progress.ascending ? progress.periods : grid.count - 1 - progress.periods;
    const alarm::Tally tally =
        grid.is_kept(index, metrics, now) ? tally_between(streams, grid.at(index), grid.at(index + 1)) : alarm::Tally();
    result.complete = --progress.reads_left >= 0 && (tally.empty() || --progress.points_left >= 0);
    if (!result.complete) return result;
    if (tally.empty()) continue;
    result.times.push_back(grid.at(index));
    result.values.push_back(value_of(tally, plan.statistic));
  }
  ++progress.plan;
  progress.periods = 0;
  return result;
}

struct PlansRead {
  std::vector<QueryResult> results;
  Progress progress;
};

Outcome<PlansRead> read_plans(Catalog& catalog, Turn& turn, const std::vector<Plan>& plans, const Progress& start) {
  PlansRead read{.progress = start};
  for (const Plan& plan : plans) {
    if (!read.results.emplace_back(read_plan(watch_of(catalog).metrics(), plan, turn.now, read.progress)).complete)
      break;
  }
  return read;
}

Reply<DataPage> get_metric_data(Call& call, DataRequest& request) {
  const auto plans = plans_of(request, call.region);
  NIXIE_CO_TRY(plans);
  const auto ascending = is_ascending(request.scan_by);
  NIXIE_CO_TRY(ascending);
  Progress progress{.ascending = *ascending, .points_left = std::min(request.most, max_data_points)};
  const auto position = place_in(request.token);
  NIXIE_CO_TRY(position);
  if (*position) std::tie(progress.plan, progress.periods) = **position;

  DataPage page;
  const auto shard_of_plan = [&](const Plan& plan) { return &call.owner_of(home_of(plan.metric)); };
  while (progress.plan < plans->size() && (page.results.empty() || page.results.back().complete)) {
    const auto first = plans->begin() + static_cast<std::ptrdiff_t>(progress.plan);
    shard::Shard* home = shard_of_plan(*first);
    const auto last = std::find_if(first, plans->end(), [&](const Plan& plan) { return shard_of_plan(plan) != home; });
    auto asked = shard::ask<read_plans>(call, *home, std::vector(first, last), progress);
    auto read = co_await asked;
    NIXIE_CO_TRY(read);
    std::ranges::move(read->results, std::back_inserter(page.results));
    progress = read->progress;
  }
  if (progress.plan < plans->size()) page.token = token_at(Place(progress.plan, progress.periods));
  co_return page;
}

}  // namespace

void add_queries(Actions& actions) {
  actions.add<get_metric_data>("GetMetricData");
}

}  // namespace nixie::api::cloudwatch
