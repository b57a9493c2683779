#pragma once

#include <cstdint>
#include <map>

#include "triage/report.h"

namespace nixie::triage {

// Counts times in equal steps, which widen as the times spread.
class TimelineBuilder {
 public:
  void add(Timestamp time);

  [[nodiscard]] Timeline timeline() const;

 private:
  void widen();

  Duration step_ = std::chrono::seconds(1);
  std::map<std::int64_t, std::uint64_t> counts_;  // by steps since the epoch
};

}  // namespace nixie::triage
