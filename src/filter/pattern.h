#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "base/result.h"
#include "filter/budget.h"
#include "filter/document.h"

namespace nixie::filter {

// A filter policy of a subscription, or a filter pattern of a queue trigger. Keys are ANDed, and the values of a key
// ORed. An array matches if one of its elements does, and "a.b" is the same as {"a":{"b":..}} on either side.
// Immutable, cheap to copy and thread-safe.
class Pattern {
 public:
  static constexpr std::size_t max_bytes = 256 << 10;
  static constexpr std::size_t max_key_bytes = 1024;
  static constexpr std::size_t max_depth = 32;

  // What SNS sets limits on.
  struct Complexity {
    std::size_t keys = 0;     // that have values, on the widest way through the `$or`s
    double combinations = 1;  // the product of each key's values and depth, summed over the branches of an `$or`
    bool nested = false;
  };

  [[nodiscard]] static Fallible<Pattern> parse(std::string_view text);

  // Empty if the budget ran out.
  [[nodiscard]] std::optional<bool> matches(const Document& document, Budget& budget) const;

  [[nodiscard]] bool is_copy_of(const Pattern& other) const { return root_ == other.root_; }
  [[nodiscard]] const Complexity& complexity() const { return complexity_; }

  struct Node;

 private:
  Pattern(std::shared_ptr<const Node> root, Complexity complexity) : root_(std::move(root)), complexity_(complexity) {}

  std::shared_ptr<const Node> root_;
  Complexity complexity_;
};

}  // namespace nixie::filter
