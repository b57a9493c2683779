#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

namespace nixie::redrive {

// Notices that a dead-letter queue fills as fast as it is redriven, which a redrive's fresh ids and counts would hide.
// Depths are only a hint, since AWS's can be a minute old: they slow a run at once, and stop it only if they persist.
class BounceWatch {
 public:
  enum class Advice : std::uint8_t { go_on, slow_down, stop };

  explicit BounceWatch(std::uint64_t first_depth) : first_depth_(first_depth) {}

  // Call it about once a second, with the queue's depth and how many the run has removed from it.
  [[nodiscard]] Advice observe(std::uint64_t depth, std::uint64_t removed) {
    earlier_.push_back(removed);
    if (earlier_.size() <= lag) return Advice::go_on;
    const std::uint64_t settled = earlier_.front();
    earlier_.pop_front();
    const std::uint64_t returned = depth + settled - std::min(first_depth_, depth + settled);
    suspicious_ = is_most(returned, settled) ? suspicious_ + 1 : 0;
    if (suspicious_ == 0) return Advice::go_on;
    return suspicious_ < patience ? Advice::slow_down : Advice::stop;
  }

  // Whether so many have come back that the fix has plainly not worked.
  [[nodiscard]] static constexpr bool is_most(std::uint64_t returned, std::uint64_t redriven) {
    return std::min(returned, redriven) >= 10 && returned * 2 >= redriven;
  }

 private:
  static constexpr std::size_t lag = 1;  // observations that a removal may take to show in the depth
  static constexpr int patience = 90;

  std::uint64_t first_depth_;
  std::deque<std::uint64_t> earlier_;
  int suspicious_ = 0;
};

}  // namespace nixie::redrive
