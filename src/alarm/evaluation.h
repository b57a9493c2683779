#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "alarm/config.h"

namespace nixie::alarm {

struct Datapoint {
  Timestamp start;
  double value = 0;
  bool breaching = false;
};

struct Verdict {
  std::optional<State> state;         // empty: the alarm stays as it is
  std::vector<Datapoint> datapoints;  // that were counted, newest first
};

using TallyBetween = std::function<Tally(Timestamp from, Timestamp to)>;

// By AWS's rules, of the periods that end at `end`.
[[nodiscard]] Verdict evaluate(const Rule& rule, Timestamp end, const TallyBetween& read);

// StateReason and StateReasonData, for a verdict that has a state.
[[nodiscard]] std::string reason_for(const Rule& rule, const Verdict& verdict);
[[nodiscard]] std::string reason_data_for(const Rule& rule, const Verdict& verdict, Timestamp now);

}  // namespace nixie::alarm
