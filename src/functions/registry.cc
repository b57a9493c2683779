#include "functions/registry.h"

namespace nixie::functions {

Registry::Registry(queue::Catalog& /*catalog*/) {}

}  // namespace nixie::functions
