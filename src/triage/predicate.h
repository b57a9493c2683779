#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "triage/dead_letter.h"

namespace nixie::triage {

struct PredicateNode;

// A `--where` expression in the part of jq that causes are written in: docs/actions.md lists it. That part has no loop,
// so a server can run it for anyone, and running it takes a tenth of libjq's time. Thread-safe.
class Predicate {
 public:
  static constexpr std::size_t max_bytes = 1 << 20;

  // Empty for any other expression, valid jq or not.
  [[nodiscard]] static std::optional<Predicate> parse(std::string_view expression);

  // What jq says of document_of(letter). Empty where jq raises an error or might round a number, and past the limit
  // on work.
  [[nodiscard]] std::optional<bool> selects(const DeadLetter& letter) const;

 private:
  explicit Predicate(std::shared_ptr<const PredicateNode> root) : root_(std::move(root)) {}

  std::shared_ptr<const PredicateNode> root_;
};

}  // namespace nixie::triage
