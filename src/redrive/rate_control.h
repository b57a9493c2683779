#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>

#include "client/connection.h"

namespace nixie::redrive {

// Deliveries per second: rises by half the starting rate each second while they succeed, and halves, at most once a
// round trip, when they do not. Time is an argument.
class RateControl {
 public:
  using Instant = client::Instant;

  // Far above what any queue can do.
  static constexpr double unlimited = 1e9;

  RateControl(double start, double max, Instant now)
      : step_(start / 2), max_(max), rate_(std::min(start, max)), filled_(now), raised_(now), halved_(now) {}

  [[nodiscard]] double rate() const { return rate_; }

  // How many may start now.
  [[nodiscard]] std::size_t allowance(Instant now) {
    tokens_ = std::min(tokens_ + rate_ * seconds(now - filled_), std::max(rate_ / 5, 2.0));
    filled_ = now;
    return static_cast<std::size_t>(tokens_);
  }

  // Waiting for this many fills a batch and delays nothing by more than a tenth of a second.
  [[nodiscard]] std::size_t worthwhile() const { return static_cast<std::size_t>(std::max(rate_ / 10, 1.0)); }

  [[nodiscard]] Duration time_until(std::size_t count) const {
    return Duration(std::lround(std::ceil(std::max(static_cast<double>(count) - tokens_, 0.0) * 1000 / rate_)));
  }

  void spend(std::size_t count) { tokens_ -= static_cast<double>(count); }

  void succeeded(Instant now) {
    if (now <= raised_) return;
    rate_ = std::min(rate_ + step_ * std::min(seconds(now - raised_), 1.0), max_);
    raised_ = now;
  }

  // A call that `started` before the last halving says nothing about the present rate.
  void failed(Instant started, Instant now) {
    if (started < halved_) return;
    rate_ = std::max(rate_ / 2, std::min(rate_, 1.0));
    halved_ = now;
    raised_ = std::max(raised_, now);
  }

  // Successes before `time` will not raise the rate.
  void hold_until(Instant time) { raised_ = time; }

 private:
  static double seconds(Instant::duration duration) { return std::chrono::duration<double>(duration).count(); }

  double step_;
  double max_;
  double rate_;
  double tokens_ = 1;
  Instant filled_;
  Instant raised_;
  Instant halved_;
};

}  // namespace nixie::redrive
