#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nixie {

// Lower case.
[[nodiscard]] std::string to_hex(std::string_view bytes);

// The standard alphabet, padded.
[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

// Escapes all but RFC 3986's unreserved characters.
[[nodiscard]] std::string percent_encode(std::string_view bytes);

enum class Plus { literal, space };

// Empty if an escape is malformed.
[[nodiscard]] std::optional<std::string> percent_decode(std::string_view text, Plus plus);

}  // namespace nixie
