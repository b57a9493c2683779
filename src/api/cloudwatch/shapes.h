#pragma once

#include <functional>
#include <string>
#include <vector>

#include "alarm/watch.h"
#include "api/actions.h"

// What several of CloudWatch's actions share.
namespace nixie::api::cloudwatch {

// Each adds the actions of the file that it is named after.
void add_alarms(Actions& actions);
void add_alarm_listings(Actions& actions);
void add_metric_data(Actions& actions);
void add_queries(Actions& actions);
void add_statistics(Actions& actions);
void add_tags(Actions& actions);

using Work = std::function<aws::Result<>(alarm::Watch&, queue::Turn&)>;

// An alarm lives on the shard of its metric, so finding one by name takes every shard.
Reply<> on_every_watch(Call& call, Work work);
Reply<> on_watch_of(Call& call, const alarm::Source& source, Work work);

// Runs `work` on each of these alarms that exists, and returns how many did.
Reply<std::size_t> on_alarms(Call& call, std::vector<std::string> arns,
                             std::function<aws::Result<>(alarm::Watch&, alarm::Alarm&, queue::Turn&)> work);

// Of at most 100 names, in the caller's region.
[[nodiscard]] aws::Result<std::vector<std::string>> arns_of(const Call& call, const std::vector<std::string>& names);

struct Tag {
  std::string key;
  std::string value;

  void describe(auto& field) {
    field("Key", key);
    field("Value", value);
  }
};

[[nodiscard]] aws::Result<queue::StringMap> with_tags(queue::StringMap tags, const std::vector<Tag>& added);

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
