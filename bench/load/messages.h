#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace nixie::load {

// Message bodies that follow from their numbers alone, so that one process can check what another sent. They are JSON
// orders, padded with random letters. By its number modulo three, each has a bad mode, a null amount or one tenant.
class Messages {
 public:
  static constexpr std::size_t min_bytes = 128;
  static constexpr std::size_t max_bytes = 65536;

  explicit Messages(std::size_t bytes);

  [[nodiscard]] static bool has_bad_mode(std::uint64_t number) { return number % 3 == 0; }

  // Appends a body as the inside of a JSON string.
  void append_escaped(std::uint64_t number, std::string& json) const;

  // Appends a body as the value of a form's parameter.
  void append_encoded(std::uint64_t number, std::string& form) const;

  // Throws std::runtime_error unless every byte of `body` is that of some message.
  [[nodiscard]] std::uint64_t number_of(std::string_view body) const;

 private:
  [[nodiscard]] std::string_view padding(std::uint64_t number, std::size_t head_bytes) const;

  std::size_t bytes_;
  std::string letters_;
};

}  // namespace nixie::load
