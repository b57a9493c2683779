#pragma once

#include "queue/annex.h"
#include "queue/catalog.h"

namespace nixie::alarm {

class Watch final : public queue::Annex {
 public:
  explicit Watch(queue::Catalog& catalog);

  void load(const queue::Scan& /*scan*/) override {}
  void clear(Timestamp /*now*/) override {}
};

}  // namespace nixie::alarm
