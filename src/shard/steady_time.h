#pragma once

#include <algorithm>
#include <functional>

#include "base/time.h"

namespace nixie::shard {

// A shard's time. When the clock is set back, it carries on from where it was, at the clock's pace.
class SteadyTime {
 public:
  explicit SteadyTime(std::function<Timestamp()> clock) : clock_(std::move(clock)) {}

  Timestamp now() {
    const Timestamp reading = clock_() + ahead_;
    if (reading < latest_) ahead_ += latest_ - reading;
    return latest_ = std::max(latest_, reading);
  }

  void never_before(Timestamp mark) { latest_ = std::max(latest_, mark); }
  void advance(Duration span) { ahead_ += span; }

  // Back to the clock's own time, for a shard that holds nothing.
  void reset() {
    ahead_ = {};
    latest_ = {};
  }

 private:
  std::function<Timestamp()> clock_;
  Duration ahead_{};
  Timestamp latest_;
};

}  // namespace nixie::shard
