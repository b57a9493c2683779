#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "triage/error_regex.h"

namespace nixie::triage {

// An error text, split into the ids and numbers in it and the fixed text around them. An id is a run of ASCII
// letters, digits, `_` and `-` with a digit in it, or several such runs joined by `.`, `:` or `,`.
struct MaskedError {
  static constexpr char id_mark = '\xff';  // is in no UTF-8 text

  // `text` must be UTF-8 and outlive the ids.
  void assign(std::string_view text);

  std::string fixed;  // with id_mark for each id
  std::vector<std::string_view> ids;
};

// Describes error texts with the same fixed text, or the same but for one word. Words are what lies between spaces.
class ErrorPattern {
 public:
  explicit ErrorPattern(const MaskedError& error);

  // Widens the pattern to the ids of another text of its kind.
  void admit(const MaskedError& error);

  // The pattern that takes any word at `word`, and any id for each of the others.
  [[nodiscard]] ErrorPattern with_any_word(std::size_t word) const;

  // Whether some text fits both patterns, which must come from with_any_word.
  [[nodiscard]] bool overlaps(const ErrorPattern& other) const;

  // A jq test of `.error`, if that is not null. It passes every admitted text, and none with other fixed text.
  [[nodiscard]] std::string test() const;

  // Shows the ids that never varied, and `#` for the rest.
  [[nodiscard]] std::string label() const;

 private:
  using Form = IdForm;
  struct Id {
    std::string first;
    Form form = Form::constant;
  };

  [[nodiscard]] static Form form_of(std::string_view id);
  [[nodiscard]] ErrorRegex regex() const;
  [[nodiscard]] std::string masked_text() const;

  std::string fixed_;
  std::vector<Id> ids_;
  std::size_t any_word_ = 0;
};

}  // namespace nixie::triage
