#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "alarm/watch.h"
#include "api/actions.h"
#include "api/shapes.h"
#include "shard/ask.h"

// What several of CloudWatch's actions share.
namespace nixie::api::cloudwatch {

// Each adds the actions of the file that it is named after.
void add_alarms(Actions& actions);
void add_alarm_history(Actions& actions);
void add_alarm_listings(Actions& actions);
void add_metric_data(Actions& actions);
void add_queries(Actions& actions);
void add_statistics(Actions& actions);
void add_tags(Actions& actions);

using queue::Catalog;
using queue::Outcome;
using queue::Turn;
using AlarmArns = std::vector<std::string>;

[[nodiscard]] inline alarm::Watch& watch_of(Catalog& catalog) {
  return catalog.annex<alarm::Watch>();
}

[[nodiscard]] inline queue::QueueName home_of(const alarm::MetricId& metric) {
  return alarm::Source(metric, account_id).home();
}

// Those that this shard has, once each. An alarm lives on the shard of its metric, so a name is asked of every shard.
[[nodiscard]] std::vector<alarm::Alarm*> alarms_named(Catalog& catalog, const AlarmArns& arns);

// The lists that the shards answered, as one.
template <class Item>
[[nodiscard]] std::vector<Item> joined(std::vector<std::vector<Item>> answers) {
  std::vector<Item> all;
  for (auto& answer : answers) std::ranges::move(answer, std::back_inserter(all));
  return all;
}

// Of at most 100 names, in the caller's region.
[[nodiscard]] aws::Result<AlarmArns> arns_of(const Call& call, const std::vector<std::string>& names);

[[nodiscard]] StringMap by_key(const std::vector<Tag>& tags);

// A member that Nixie cannot honour, and so only looks for.
using Unwanted = std::optional<Nothing>;

// "Nixie does not support <what>. <advice>", if `present`.
[[nodiscard]] aws::Result<> refuse_if(bool present, std::string_view what, std::string_view advice);

// Texts as a NextToken, and back. No token gives no texts.
[[nodiscard]] std::string token_of(const std::vector<std::string>& parts);
[[nodiscard]] aws::Result<std::vector<std::string>> parts_of(const std::optional<std::string>& token);
[[nodiscard]] std::unexpected<aws::Error> bad_token();

// The same, of two numbers.
using Place = std::pair<std::int64_t, std::int64_t>;
[[nodiscard]] std::string token_at(Place place);
[[nodiscard]] aws::Result<std::optional<Place>> place_in(const std::optional<std::string>& token);

// From a ScanBy parameter.
[[nodiscard]] aws::Result<bool> is_ascending(const std::optional<std::string>& scan_by);

}  // namespace nixie::api::cloudwatch
