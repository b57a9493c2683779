#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"

namespace nixie::http {

// Cuts what arrives on a link into frames: each is its length in eight bytes, and then that many.
class FrameReader {
 public:
  std::size_t most_frame_bytes = 1024;

  // The stream must start with `greeting`.
  explicit FrameReader(std::string_view greeting = {}) : greeting_(greeting) {}

  [[nodiscard]] bool is_greeted() const { return greeting_.empty(); }

  // Gives `accept` each frame that is now whole, but for the empty ones. False if that returns false or the stream is
  // wrong, after which it must not be fed again.
  [[nodiscard]] bool feed(std::string_view bytes, const auto& accept) {
    std::string_view rest = unread_.append(bytes);
    if (rest.size() < greeting_.size()) return true;
    if (!rest.starts_with(greeting_)) return false;
    rest.remove_prefix(greeting_.size());
    greeting_ = {};
    while (rest.size() >= length_bytes) {
      const std::uint64_t size = ByteReader(rest).fixed();
      if (size > most_frame_bytes) return false;
      if (rest.size() < length_bytes + size) break;
      if (size > 0 && !accept(rest.substr(length_bytes, size))) return false;
      rest.remove_prefix(length_bytes + size);
    }
    if (rest.size() < unread_.size()) unread_ = std::string(rest);
    return true;
  }

 private:
  static constexpr std::size_t length_bytes = 8;

  std::string_view greeting_;
  std::string unread_;
};

}  // namespace nixie::http
