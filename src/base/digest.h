#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace nixie {

template <std::size_t Size>
struct Digest {
  std::array<char, Size> bytes{};

  [[nodiscard]] std::string_view view() const { return {bytes.data(), Size}; }
  bool operator==(const Digest&) const = default;
};

// All are thread-safe.
[[nodiscard]] Digest<16> md5(std::string_view data);
[[nodiscard]] Digest<32> sha256(std::string_view data);
[[nodiscard]] Digest<32> hmac_sha256(std::string_view key, std::string_view data);

// Its time depends only on the lengths.
[[nodiscard]] bool equal_in_constant_time(std::string_view a, std::string_view b);

// XXH3: fast, the same on every machine and in every release, and not for secrets.
[[nodiscard]] std::uint64_t hash64(std::string_view data, std::uint64_t seed = 0);
[[nodiscard]] std::uint64_t hash64(std::uint64_t value, std::uint64_t seed);

// Both come from the system's source of secure randomness.
[[nodiscard]] std::uint64_t random64();
[[nodiscard]] std::string random_bytes(std::size_t count);

}  // namespace nixie
