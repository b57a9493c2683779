#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nixie {

// The four or sixteen bytes of an IP address; none if `text` is not one.
[[nodiscard]] std::string address_bytes(std::string_view text);

// The addresses that start with the same `bits` as `address`, which has at least that many.
struct Network {
  std::string address;
  std::size_t bits = 0;

  // False for an address of another size.
  [[nodiscard]] bool contains(std::string_view other) const;
};

}  // namespace nixie
