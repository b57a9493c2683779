#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nixie::triage {

// `text` as a string literal of both JSON and jq, with nothing in it that a terminal would act on.
// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string quote(std::string_view text);

// The string that quote(text) stands for.
[[nodiscard]] std::string as_utf8(std::string_view text);

// At most about `max_bytes` of `text`, fit for one line of a terminal.
[[nodiscard]] std::string abridge(std::string_view text, std::size_t max_bytes);

}  // namespace nixie::triage
