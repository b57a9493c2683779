#pragma once

#include <optional>
#include <vector>

#include "triage/causes/trait.h"

namespace nixie::triage {

struct Finding {
  std::optional<Trait> scope;  // the source, kind of message or second trait that it is limited to
  Trait trait;
  std::vector<Trait> aliases;  // say the same of these messages in other words

  [[nodiscard]] bool holds(const Fields& fields, Row row) const {
    return trait.holds(fields, row) && (!scope || scope->holds(fields, row));
  }
};

}  // namespace nixie::triage
