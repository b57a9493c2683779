#pragma once

#include <optional>
#include <vector>

#include "triage/causes/trait.h"

namespace nixie::triage {

struct Finding {
  std::optional<Trait> scope;  // the source or kind of message that it is limited to
  Trait trait;
  std::vector<Trait> aliases;  // say the same of these messages in other words

  [[nodiscard]] bool holds(const Fields& fields, Row row) const {
    return trait.holds(fields, row) && (!scope || scope->holds(fields, row));
  }
};

// The likely causes among the first `rows` rows. A row belongs to the first finding that holds for it, if any does.
[[nodiscard]] std::vector<Finding> diagnose(const Fields& fields, Row rows);

}  // namespace nixie::triage
