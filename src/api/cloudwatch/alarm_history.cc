// DescribeAlarmHistory.
#include "api/cloudwatch/listing.h"

namespace nixie::api::cloudwatch {
namespace {

using Item = alarm::Journal::Item;

constexpr std::array<std::string_view, 5> item_types{"ConfigurationUpdate", "StateUpdate", "Action",
                                                     "AlarmContributorStateUpdate", "AlarmContributorAction"};

struct HistoryRequest {
  std::optional<std::string> name;
  std::string contributor;
  std::optional<std::string> type;
  Timestamp start;
  Timestamp end = never;
  std::optional<std::string> scan_by;
  Listing listing;

  void describe(auto& field) {
    field("AlarmName", name);
    field("AlarmContributorId", contributor);
    field("HistoryItemType", type);
    field("StartDate", start);
    field("EndDate", end);
    field("ScanBy", scan_by);
    listing.describe(field);
  }
};

struct ShownItem : Item {
  void describe(auto& field) {
    constexpr std::string_view marker = ":alarm:";
    field("AlarmName", std::string_view(alarm_arn).substr(alarm_arn.find(marker) + marker.size()));
    field("AlarmType", "MetricAlarm");
    field("Timestamp", time);
    field("HistoryItemType", item_types.at(std::to_underlying(kind)));
    field("HistorySummary", summary);
    field("HistoryData", data);
  }
};

struct HistoryPage {
  std::vector<ShownItem> items;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("AlarmHistoryItems", aws::EvenIfEmpty{items});
    field("NextToken", token);
  }
};

auto scan_order(bool ascending) {
  return [sign = ascending ? 1 : -1](const Item& item) {
    return Place(sign * epoch_millis(item.time), sign * static_cast<std::int64_t>(item.number));
  };
}

// One more than a page, in no order. Without a name, `arn` is what those of the region start with.
Outcome<std::vector<Item>> find_items(Catalog& catalog, Turn& /*turn*/, const HistoryRequest& request,
                                      const std::string& arn, const bool& ascending,
                                      const std::optional<Place>& first) {
  const auto place_of = scan_order(ascending);
  std::vector<std::reference_wrapper<const Item>> found;
  for (const Item& item : watch_of(catalog).journal().items()) {
    const bool named = request.name ? item.alarm_arn == arn : item.alarm_arn.starts_with(arn);
    const bool of_type = !request.type || request.type == item_types.at(std::to_underlying(item.kind));
    if (named && of_type && item.time >= request.start && item.time <= request.end && place_of(item) >= first)
      found.emplace_back(item);
  }
  const auto enough = std::ranges::next(found.begin(), request.listing.most + 1, found.end());
  std::ranges::nth_element(found, enough, {}, place_of);
  return std::vector<Item>(found.begin(), enough);
}

Reply<HistoryPage> describe_alarm_history(Call& call, HistoryRequest& request) {
  NIXIE_CO_TRY(request.listing.check());
  const auto first = place_in(request.listing.token);
  NIXIE_CO_TRY(first);
  const auto ascending = is_ascending(request.scan_by);
  NIXIE_CO_TRY(ascending);
  if (request.type) NIXIE_CO_TRY(alarm::choose("historyItemType", *request.type, item_types));
  HistoryPage page;
  if (!request.listing.wants_metric_alarms() || !request.contributor.empty()) co_return page;

  const std::string arn = alarm::alarm_arn(call.region, account_id, request.name.value_or(""));
  const auto most = static_cast<std::size_t>(request.listing.most);
  auto asked = shard::ask_every_shard<find_items>(call, request, arn, *ascending, *first);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  for (Item& item : joined(std::move(*answers))) page.items.push_back({std::move(item)});
  const auto place_of = scan_order(*ascending);
  std::ranges::sort(page.items, {}, place_of);
  if (page.items.size() > most) {
    page.token = token_at(place_of(page.items[most]));
    page.items.resize(most);
  }
  co_return page;
}

}  // namespace

void add_alarm_history(Actions& actions) {
  actions.add<describe_alarm_history>("DescribeAlarmHistory");
}

}  // namespace nixie::api::cloudwatch
