#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace nixie::aws {

// Writes text in which control characters and each of `Specials` may need an escape.
//
// Replies are mostly message bodies. Copying 16 bytes at a time, and the others from a table without a branch, keeps
// this from being the largest cost of a receive, as it is with Boost.JSON's serializer.
template <char... Specials>
class Escaper {
 public:
  explicit Escaper(auto escape_of) {
    for (std::size_t byte = 0; byte < table_.size(); ++byte) {
      const auto c = static_cast<char>(byte);
      const std::string text = byte < ' ' || ((c == Specials) || ...) ? escape_of(c) : std::string(1, c);
      table_.at(byte).back() = static_cast<char>(text.copy(table_.at(byte).data(), longest));
    }
  }

  void append(std::string& out, std::string_view text) const {
    if (text.size() > piece_bytes) out.reserve(out.size() + text.size() + text.size() / 8);
    std::array<char, piece_bytes * longest + 1> escaped;
    for (std::size_t done = 0; done < text.size(); done += piece_bytes) {
      out.append(escaped.data(), write(escaped.data(), text.substr(done, piece_bytes)) - escaped.data());
    }
  }

 private:
  using Block = unsigned char __attribute__((vector_size(16)));
  static constexpr std::size_t longest = 7;
  static constexpr std::size_t piece_bytes = 1024;

  char* write(char* out, std::string_view text) const {
    for (Block block{}; text.size() >= sizeof block; text.remove_prefix(sizeof block)) {
      std::memcpy(&block, text.data(), sizeof block);
      const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(((block < ' ') | ... | (block == Specials)));
      out = (low | high) == 0 ? std::copy_n(text.data(), sizeof block, out) : look_up(out, {text.data(), sizeof block});
    }
    return look_up(out, text);
  }

  char* look_up(char* out, std::string_view text) const {
    for (const unsigned char byte : text) {
      const auto entry = table_[byte];
      std::memcpy(out, entry.data(), entry.size());
      out += entry.back();
    }
    return out;
  }

  std::array<std::array<char, longest + 1>, 256> table_{};  // the last byte of an entry is its length
};

}  // namespace nixie::aws
