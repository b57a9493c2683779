#pragma once

#include <cstdint>

namespace nixie::filter {

// How long matching may hold its thread, in steps of a few nanoseconds: one comparison, or eight bytes searched.
class Budget {
 public:
  static constexpr std::int64_t shared_steps = 10'000'000;

  // Each match brings these, so that a simple pattern is decided whatever others have spent.
  static constexpr std::int64_t steps_of_a_match = 500;

  void begin_match() { left_ = (is_spent() ? 0 : left_) + steps_of_a_match; }

  // False if there were not so many.
  bool spend(std::uint64_t steps) { return (left_ -= static_cast<std::int64_t>(steps)) >= 0; }

  [[nodiscard]] bool is_spent() const { return left_ < 0; }

 private:
  std::int64_t left_ = shared_steps;
};

}  // namespace nixie::filter
