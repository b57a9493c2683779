#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace nixie::aws {

// Appends `text`, calling `escape(out, c)` in the place of each control character and each of `Specials`.
// Replies are mostly message bodies, and testing eight bytes at a time keeps this from being the largest cost
// of a receive, as it is with Boost.JSON's serializer.
template <char... Specials>
void append_escaped(std::string& out, std::string_view text, auto escape) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const auto has_byte_below = [](std::uint64_t word, std::uint64_t limit) {
    return (word - ones * limit) & ~word & (ones << 7);
  };
  const char* copied = text.begin();
  for (const char* next = text.begin(); next != text.end();) {
    if (std::uint64_t word = 0; text.end() - next >= 8) {
      std::memcpy(&word, next, sizeof word);
      if ((has_byte_below(word, ' ') | ... | has_byte_below(word ^ (ones * Specials), 1)) == 0) {
        next += sizeof word;
        continue;
      }
    }
    for (const char* limit = std::min(next + 8, text.end()); next != limit; ++next) {
      if (static_cast<unsigned char>(*next) >= ' ' && ((*next != Specials) && ...)) continue;
      out.append(copied, next - copied);
      escape(out, *next);
      copied = next + 1;
    }
  }
  out.append(copied, text.end() - copied);
}

}  // namespace nixie::aws
