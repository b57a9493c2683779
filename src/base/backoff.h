#pragma once

#include <cstdint>

#include "base/time.h"

namespace nixie {

// Exponential backoff with full jitter.
struct Backoff {
  Duration base{};
  Duration cap{};

  // The longest wait after `earlier_tries` tries: base, twice base, and so on up to cap.
  [[nodiscard]] Duration ceiling(std::uint32_t earlier_tries) const;

  // A wait from zero to the ceiling, uniform if `random` is.
  [[nodiscard]] Duration delay(std::uint32_t earlier_tries, std::uint64_t random) const;

  bool operator==(const Backoff&) const = default;
};

}  // namespace nixie
