#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "access/attempt.h"
#include "base/result.h"

namespace nixie::access {

// With * for any run of characters and ? for any one.
[[nodiscard]] bool is_like(std::string_view text, std::string_view pattern);

// One key under one operator of a statement's Condition.
class Condition {
 public:
  // Refuses an operator or a key that it could not evaluate as AWS does.
  [[nodiscard]] static Fallible<Condition> make(std::string_view name, std::string_view key,
                                                std::vector<std::string> values);

  [[nodiscard]] bool holds(const Attempt& attempt) const;

  struct Operator;
  struct ContextKey;

 private:
  const Operator* operator_ = nullptr;
  const ContextKey* key_ = nullptr;
  std::vector<std::string> values_;
  bool if_missing_ = false;
};

}  // namespace nixie::access
