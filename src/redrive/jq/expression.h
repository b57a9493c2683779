#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "triage/dead_letter.h"

namespace nixie::redrive {

// A jq expression that is exact for integers of any size: it can compare, copy and print them, and fails rather than
// do arithmetic that would round. Documents are document_of()'s. Not thread-safe.
class Expression {
 public:
  [[nodiscard]] static Fallible<std::shared_ptr<Expression>> compile(const std::string& text);

  Expression();
  ~Expression();

  // Whether any result is neither false nor null.
  [[nodiscard]] Fallible<bool> selects(std::string_view document);

  // The same of the letter's document, by the quickest way.
  [[nodiscard]] Fallible<bool> selects(const triage::DeadLetter& letter);

  // Fails for slips that are valid jq, and as a selection could quietly take every message.
  [[nodiscard]] Fallible<> check_as_selection() const;

  // Whether Nixie can run it, as the Where of a listing.
  [[nodiscard]] bool is_predicate() const;

  // Its one result. All that it did not change keeps its text.
  [[nodiscard]] Fallible<std::string> rewrite(std::string_view document);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::redrive
