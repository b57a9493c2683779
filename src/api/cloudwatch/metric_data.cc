// PutMetricData and ListMetrics.
#include <algorithm>
#include <cmath>

#include "alarm/built_in.h"
#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

constexpr std::size_t max_data = 1000;
constexpr std::size_t max_values = 150;
constexpr std::size_t metrics_per_page = 500;

struct StatisticSet {
  std::optional<double> count;
  std::optional<double> sum;
  std::optional<double> minimum;
  std::optional<double> maximum;

  void describe(auto& field) {
    field("SampleCount", count);
    field("Sum", sum);
    field("Minimum", minimum);
    field("Maximum", maximum);
  }
};

struct WireDatum {
  std::string name;
  std::vector<alarm::Dimension> dimensions;
  std::optional<Timestamp> time;
  std::optional<double> value;
  std::optional<StatisticSet> statistics;
  std::vector<double> values;
  std::vector<double> counts;
  std::optional<std::string> unit;
  std::int64_t resolution = 60;

  void describe(auto& field) {
    field("MetricName", name);
    field("Dimensions", dimensions);
    field("Timestamp", time);
    field("Value", value);
    field("StatisticValues", statistics);
    field("Values", values);
    field("Counts", counts);
    field("Unit", unit);
    field("StorageResolution", resolution);
  }
};

struct PutDataRequest {
  std::string space;
  std::vector<WireDatum> data;
  std::vector<Nothing> entities;

  void describe(auto& field) {
    field("Namespace", space);
    field("MetricData", data);
    field("EntityMetricData", entities);
  }
};

// AWS's range, within which no sum of sums overflows, and no average.
aws::Result<> check_range(std::string_view name, const alarm::Tally& tally) {
  const auto fits = [](double value) { return std::abs(value) <= 0x1p360; };
  if (fits(tally.sum) && fits(tally.minimum) && fits(tally.maximum) && fits(tally.count) && tally.count >= 0x1p-360 &&
      tally.minimum <= tally.maximum) {
    return {};
  }
  return aws::error(aws::Code::invalid_parameter_value,
                    "The data for {} needs values between -2^360 and 2^360, a count above zero, and a Minimum no "
                    "greater than its Maximum.",
                    aws::excerpt(name));
}

aws::Result<alarm::Tally> tally_of(const WireDatum& datum) {
  const std::array forms{datum.value.has_value(), datum.statistics.has_value(), !datum.values.empty()};
  if (std::ranges::count(forms, true) != 1) {
    return aws::error(aws::Code::cloudwatch_invalid_combination,
                      "The data for {} needs exactly one of Value, Values and StatisticValues.",
                      aws::excerpt(datum.name));
  }
  if (datum.values.size() > max_values || (!datum.counts.empty() && datum.counts.size() != datum.values.size()) ||
      std::ranges::any_of(datum.counts, [](double count) { return count < 0; })) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "The data for {} can have at most {} Values, and as many Counts, none negative.",
                      aws::excerpt(datum.name), max_values);
  }
  alarm::Tally tally = datum.value ? alarm::Tally::of(*datum.value) : alarm::Tally();
  for (std::size_t i = 0; i < datum.values.size(); ++i)
    tally.add(alarm::Tally::of(datum.values[i], datum.counts.empty() ? 1 : datum.counts[i]));
  if (const auto& set = datum.statistics) {
    if (!set->count || !set->sum || !set->minimum || !set->maximum)
      return aws::missing_parameter("StatisticValues with SampleCount, Sum, Minimum and Maximum");
    tally = {*set->count, *set->sum, *set->minimum, *set->maximum};
  }
  NIXIE_TRY(check_range(datum.name, tally));
  return tally;
}

Outcome<bool> put_data(Catalog& catalog, Turn& turn, const std::vector<alarm::Datum>& data) {
  NIXIE_TRY(watch_of(catalog).metrics().put(data, turn.now));
  return true;
}

Reply<Nothing> put_metric_data(Call& call, PutDataRequest& request) {
  NIXIE_CO_TRY(refuse_if(!request.entities.empty(), "EntityMetricData", "Use MetricData."));
  if (alarm::is_reserved(request.space))
    co_return aws::invalid_value("Namespace", request.space, "Namespaces that begin with AWS/ are the server's own.");
  if (request.data.empty()) co_return aws::missing_parameter("MetricData");
  if (request.data.size() > max_data)
    co_return aws::error(aws::Code::invalid_parameter_value, "MetricData can have at most {} members.", max_data);
  std::vector<alarm::Datum> data;
  for (WireDatum& datum : request.data) {
    const alarm::MetricName name{request.space, datum.name, std::move(datum.dimensions)};
    auto metric = name.in(call.region);
    NIXIE_CO_TRY(metric);
    NIXIE_CO_TRY(alarm::check_unit(datum.unit));
    if (datum.resolution != 1 && datum.resolution != 60)
      co_return aws::invalid_value("StorageResolution", std::to_string(datum.resolution), "Must be 1 or 60.");
    const auto tally = tally_of(datum);
    NIXIE_CO_TRY(tally);
    data.push_back({std::move(*metric), datum.unit.value_or("None"), datum.time, *tally});
  }
  const queue::QueueName home = home_of(data.front().metric);
  auto put = shard::ask_owner<put_data>(call, home, std::move(data));
  NIXIE_CO_TRY(co_await put);
  co_return Nothing();
}

struct DimensionFilter {
  std::string name;
  std::optional<std::string> value;

  void describe(auto& field) {
    field("Name", name);
    field("Value", value);
  }
};

struct ListRequest {
  alarm::Metrics::Filter filter;
  std::vector<DimensionFilter> dimensions;
  std::optional<std::string> recently_active;
  std::optional<std::string> owner;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("Namespace", filter.space);
    field("MetricName", filter.name);
    field("Dimensions", dimensions);
    field("RecentlyActive", recently_active);
    field("OwningAccount", owner);
    field("NextToken", token);
  }
};

struct MetricsPage {
  std::vector<alarm::MetricName> metrics;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("Metrics", aws::EvenIfEmpty{metrics});
    field("NextToken", token);
  }
};

std::string token_after(const alarm::MetricName& metric) {
  std::vector<std::string> parts{metric.space, metric.name};
  for (const auto& [name, value] : metric.dimensions) parts.insert(parts.end(), {name, value});
  return token_of(parts);
}

aws::Result<alarm::MetricId> metric_in(const std::optional<std::string>& token, const std::string& region) {
  const auto parts = parts_of(token);
  NIXIE_TRY(parts);
  if (parts->size() % 2 != 0) return bad_token();
  if (parts->empty()) return {};
  alarm::MetricId metric{.name = (*parts)[1], .space = (*parts)[0], .region = region};
  for (std::size_t i = 2; i < parts->size(); i += 2) metric.dimensions[(*parts)[i]] = (*parts)[i + 1];
  return metric;
}

Outcome<std::set<alarm::MetricId>> find_metrics(Catalog& catalog, Turn& turn, const alarm::Metrics::Filter& filter) {
  return watch_of(catalog).metrics().list(filter, metrics_per_page + 1, turn.now);
}

Reply<MetricsPage> list_metrics(Call& call, ListRequest& request) {
  constexpr std::array<std::string_view, 1> spans{"PT3H"};
  if (request.recently_active) NIXIE_CO_TRY(alarm::choose("recentlyActive", *request.recently_active, spans));
  if (request.dimensions.size() > 10)
    co_return aws::error(aws::Code::invalid_parameter_value, "Dimensions can have at most 10 filters.");
  auto after = metric_in(request.token, call.region);
  NIXIE_CO_TRY(after);
  MetricsPage page;
  if (request.owner && *request.owner != account_id) co_return page;
  alarm::Metrics::Filter& filter = request.filter;
  filter.region = call.region;
  filter.account = account_id;
  filter.after = std::move(*after);
  for (const auto& [name, value] : request.dimensions) filter.dimensions.emplace_back(name, value);
  if (request.recently_active) filter.active_within = std::chrono::hours(3);

  auto asked = shard::ask_every_shard<find_metrics>(call, filter);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  std::set<alarm::MetricId> found;
  for (auto& answer : *answers) found.merge(answer);
  for (const alarm::MetricId& metric : found) {
    if (page.metrics.size() == metrics_per_page) {
      page.token = token_after(page.metrics.back());
      break;
    }
    alarm::MetricName& shown = page.metrics.emplace_back(alarm::MetricName{metric.space, metric.name});
    for (const auto& [name, value] : metric.dimensions) shown.dimensions.push_back({name, value});
  }
  co_return page;
}

}  // namespace

void add_metric_data(Actions& actions) {
  actions.add<put_metric_data>("PutMetricData");
  actions.add<list_metrics>("ListMetrics");
}

}  // namespace nixie::api::cloudwatch
