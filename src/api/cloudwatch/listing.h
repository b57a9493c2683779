#pragma once

#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {

// The parameters that listings of alarms and of their history share.
struct Listing {
  static constexpr std::int64_t max_records = 100;

  std::vector<std::string> types;
  std::int64_t most = max_records;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("AlarmTypes", types);
    field("MaxRecords", most);
    field("NextToken", token);
  }

  [[nodiscard]] aws::Result<> check() const {
    constexpr std::array<std::string_view, 3> known{"MetricAlarm", "CompositeAlarm", "LogAlarm"};
    for (const std::string& type : types) NIXIE_TRY(alarm::choose("alarmTypes", type, known));
    if (most < 1 || most > max_records)
      return aws::error(aws::Code::cloudwatch_validation, "MaxRecords must be from 1 to {}.", max_records);
    return {};
  }

  [[nodiscard]] bool wants_metric_alarms() const {
    return types.empty() || std::ranges::count(types, "MetricAlarm") > 0;
  }
};

}  // namespace nixie::api::cloudwatch
