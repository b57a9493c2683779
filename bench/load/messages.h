#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "options.h"

namespace nixie::load {

// Messages that follow from their numbers alone, so that one process can check what another sent. Bodies are JSON
// orders, padded with random letters. By its number modulo three, each has a bad mode, a null amount or one tenant.
// With Options::escapes, a quarter of the padding is characters that JSON or XML must escape.
class Messages {
 public:
  static constexpr std::size_t min_bytes = 100;
  static constexpr std::size_t max_bytes = 1 << 20;

  // Appends text as a protocol carries it.
  using Encode = void (*)(std::string_view text, std::string& out);

  Messages(const Options& options, Encode encode);

  [[nodiscard]] static bool has_bad_mode(std::uint64_t number) { return number % 3 == 0; }

  void append_body(std::uint64_t number, std::string& out) const;

  // Neither needs encoding.
  [[nodiscard]] static std::string attribute_name(std::size_t index);
  [[nodiscard]] std::string_view attribute_value(std::uint64_t number, std::size_t index) const;

  // Throws std::runtime_error unless every byte of `body` is that of some message.
  [[nodiscard]] std::uint64_t number_of(std::string_view body) const;

 private:
  std::size_t bytes_;
  Encode encode_;
  std::string letters_;
  std::string padding_;
  // The padding is encoded once, or this program would spend longer on a body than the server.
  std::string encoded_;
  std::vector<std::uint32_t> encoded_at_;  // for each place in the padding
};

}  // namespace nixie::load
