#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "access/condition.h"

namespace nixie::access {

inline constexpr std::size_t max_policy_bytes = 32 << 10;

// In rising order of force: of two verdicts, the greater stands.
enum class Verdict { silent, allowed, denied };

// An IAM-style policy document, of a key or of a queue or topic. Immutable.
class Policy {
 public:
  enum class Owner { key, resource };

  // Refuses whatever it could not evaluate, since passing over it could let a request through.
  [[nodiscard]] static Fallible<Policy> parse(std::string_view json, Owner owner);

  [[nodiscard]] Verdict evaluate(const Attempt& attempt) const;

  struct Patterns {
    std::vector<std::string> any{"*"};
    bool negated = false;
  };

  struct Statement {
    bool denies = false;
    Patterns principals;
    Patterns actions;  // in lower case
    Patterns resources;
    std::vector<Condition> conditions;
  };

 private:
  std::vector<Statement> statements_;
};

}  // namespace nixie::access
