#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace nixie::aws {

// What is written in the place of each control character and special character.
class Escapes {
 public:
  static constexpr std::size_t longest = 7;

  // `escape_of` is asked about all of ASCII.
  explicit Escapes(auto escape_of) {
    for (std::size_t c = 0; c < table_.size(); ++c) {
      const std::string escape = escape_of(static_cast<char>(c));
      table_.at(c).back() = static_cast<char>(escape.copy(table_.at(c).data(), longest));
    }
  }

  // Needs room for one more than the longest.
  [[nodiscard]] char* write(char* out, char c) const {
    const auto& escape = table_[static_cast<unsigned char>(c)];
    std::memcpy(out, escape.data(), escape.size());
    return out + escape.back();
  }

 private:
  std::array<std::array<char, longest + 1>, 128> table_{};  // the last byte is the length
};

// Replies are mostly message bodies. Testing and copying 16 bytes at a time keeps this from being the largest cost of a
// receive, as it is with Boost.JSON's serializer.
template <char... Specials>
void append_escaped(std::string& out, std::string_view text, const Escapes& escapes) {
  using Block = unsigned char __attribute__((vector_size(16)));
  static_assert(std::endian::native == std::endian::little);
  constexpr std::size_t piece_bytes = 1024;
  std::array<char, piece_bytes * Escapes::longest + sizeof(Block)> escaped;
  while (!text.empty()) {
    const char* next = text.data();
    const char* const end = next + std::min(piece_bytes, text.size());
    text.remove_prefix(end - next);
    char* written = escaped.data();
    for (Block block{}; next + sizeof block <= end;) {
      std::memcpy(&block, next, sizeof block);
      std::memcpy(written, next, sizeof block);
      const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(((block < ' ') | ... | (block == Specials)));
      const std::size_t plain = (low | high) == 0 ? sizeof block
                                : low != 0        ? std::countr_zero(low) / 8
                                                  : 8 + std::countr_zero(high) / 8;
      next += plain;
      written += plain;
      if (plain < sizeof block) written = escapes.write(written, *next++);
    }
    for (; next != end; ++next) {
      if (static_cast<unsigned char>(*next) < ' ' || ((*next == Specials) || ...)) {
        written = escapes.write(written, *next);
      } else {
        *written++ = *next;
      }
    }
    out.append(escaped.data(), written - escaped.data());
  }
}

}  // namespace nixie::aws
