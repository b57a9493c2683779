#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "triage/dead_letter.h"
#include "triage/envelope.h"

namespace nixie::triage {

// A dead letter with its envelopes off. It must not outlive the letter.
class OpenedLetter {
 public:
  explicit OpenedLetter(const DeadLetter& letter) : letter_(letter), unwrapped_(unwrap(letter.body)) {}

  [[nodiscard]] const DeadLetter& letter() const { return letter_; }
  [[nodiscard]] std::string_view payload() const { return unwrapped_ ? unwrapped_->payload : letter_.body; }

  // Empty if none was recorded.
  [[nodiscard]] std::string_view error() const;

 private:
  const DeadLetter& letter_;
  std::optional<Unwrapped> unwrapped_;
};

// An attribute's value as the document has it.
[[nodiscard]] std::string attribute_text(const aws::MessageAttribute& attribute);

}  // namespace nixie::triage
