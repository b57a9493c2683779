#include "triage/opened_letter.h"

#include "base/encoding.h"
#include "triage/text.h"

namespace nixie::triage {

std::string_view OpenedLetter::error() const {
  if (!letter_.error.empty()) return letter_.error;
  for (const aws::MessageAttribute& attribute : letter_.attributes) {
    if (attribute.name == "ErrorMessage" && !attribute.is_binary() && !attribute.value.empty()) return attribute.value;
  }
  return unwrapped_ && unwrapped_->error ? *unwrapped_->error : std::string_view();
}

std::string attribute_text(const aws::MessageAttribute& attribute) {
  return attribute.is_binary() ? to_base64(attribute.value) : as_utf8(attribute.value);
}

}  // namespace nixie::triage
