#pragma once

#include <string_view>

namespace nixie {

// Some editors start a UTF-8 file with one, and the aws CLI's file:// passes it on.
[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace nixie
