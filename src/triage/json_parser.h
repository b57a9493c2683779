#pragma once

#include <optional>
#include <string_view>

#include <simdjson.h>

// Private to this library, because simdjson's header is slow to compile.
namespace nixie::triage {

// Both are empty unless `text` is JSON that nests at most 100 deep, which jq can always read.
// The element lives until the next call of either on this thread.
[[nodiscard]] std::optional<simdjson::dom::element> parse_json(std::string_view text);

// Slower. Keeps only the last of an object's members that share a key, as jq does.
[[nodiscard]] std::optional<simdjson::dom::element> parse_json_without_repeats(std::string_view text);

}  // namespace nixie::triage
