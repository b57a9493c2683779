#pragma once

#include "redrive/jq/expression.h"
#include "redrive/letter.h"

namespace nixie::redrive {

// Rewrites the letter's payload and attributes, inside any envelope. On failure the letter is as it was.
[[nodiscard]] Fallible<> apply_edit(Expression& edit, Letter& letter);

// Whether SQS would take the message.
[[nodiscard]] Fallible<> check_sendable(const client::Message& message);

// A place where two JSON texts differ. `before` or `after` is empty if it has nothing there.
struct Difference {
  std::string path;  // as jq writes it
  std::string before;
  std::string after;
};

[[nodiscard]] std::vector<Difference> differences(std::string_view before, std::string_view after);

}  // namespace nixie::redrive
