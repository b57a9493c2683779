#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "triage/dead_letter.h"

namespace nixie::triage {

// The JSON text of what `--where` and `--edit` see. A report's expressions are exact over this document:
//   id, receives
//   body          the payload (see unwrap): its own text if it is JSON, otherwise a string
//   attributes    name -> text, base64 for a binary value; {} if none
//   source, group null if empty
//   sent          epoch milliseconds, or null
//   error         the death record's, else the ErrorMessage attribute, else a destination record's, else null
// Thread-safe.
[[nodiscard]] std::string document_of(const DeadLetter& letter);

inline constexpr std::array<std::string_view, 8> document_fields{"id",    "body",     "attributes", "source",
                                                                 "group", "receives", "sent",       "error"};

// Whether the document holds `payload` as JSON, and not as a string. Thread-safe.
[[nodiscard]] bool is_json(std::string_view payload);

}  // namespace nixie::triage
