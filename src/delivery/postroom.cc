#include "delivery/postroom.h"

namespace nixie::delivery {

Fallible<std::unique_ptr<Postroom>> Postroom::start(Settings /*settings*/) {
  return std::make_unique<Postroom>();
}

}  // namespace nixie::delivery
