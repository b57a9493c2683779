#pragma once

#include <cstdint>
#include <string>

namespace nixie {

// 128 bits, shown as a version 4 UUID.
struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  [[nodiscard]] static Uuid random();

  // The `number`th id of the series `seed`.
  [[nodiscard]] static Uuid derive(std::uint64_t seed, std::uint64_t number);

  [[nodiscard]] std::string text() const;
  auto operator<=>(const Uuid&) const = default;
};

}  // namespace nixie
