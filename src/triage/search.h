#pragma once

#include <string_view>

#include "triage/dead_letter.h"

namespace nixie::triage {

// Whether the letter's id, body, payload, text attributes or error hold `lower_case_text`, in any ASCII case.
// Thread-safe.
[[nodiscard]] bool mentions(const DeadLetter& letter, std::string_view lower_case_text);

// The same of one text.
[[nodiscard]] bool mentions(std::string_view text, std::string_view lower_case_text);

}  // namespace nixie::triage
