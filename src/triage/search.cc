#include "triage/search.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "triage/opened_letter.h"

namespace nixie::triage {

bool mentions(std::string_view text, std::string_view lower_case_text) {
  // Unlike std::string::find, memmem takes linear time whatever the texts.
  const std::string lower = to_lower(text);
  return memmem(lower.data(), lower.size(), lower_case_text.data(), lower_case_text.size()) != nullptr;
}

bool mentions(const DeadLetter& letter, std::string_view lower_case_text) {
  const auto in = [&](std::string_view text) { return mentions(text, lower_case_text); };
  const auto in_attribute = [&](const aws::MessageAttribute& one) {
    return in(one.name) || (!one.is_binary() && in(one.value));
  };
  if (in(letter.id) || in(letter.body) || std::ranges::any_of(letter.attributes, in_attribute)) return true;
  const OpenedLetter opened(letter);
  return in(opened.error()) || (opened.payload().data() != letter.body.data() && in(opened.payload()));
}

}  // namespace nixie::triage
