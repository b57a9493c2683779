#pragma once

#include "queue/annex.h"
#include "queue/catalog.h"

namespace nixie::topic {

class Topics final : public queue::Annex {
 public:
  explicit Topics(queue::Catalog& catalog);

  void load(const queue::Scan& /*scan*/) override {}
  void clear(Timestamp /*now*/) override {}
};

}  // namespace nixie::topic
