#pragma once

#include "queue/annex.h"
#include "queue/catalog.h"

namespace nixie::functions {

class Registry final : public queue::Annex {
 public:
  explicit Registry(queue::Catalog& catalog);

  void load(const queue::Scan& /*scan*/) override {}
  void clear(Timestamp /*now*/) override {}
};

}  // namespace nixie::functions
