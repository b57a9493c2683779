#include "functions/runner.h"

namespace nixie::functions {

Fallible<std::unique_ptr<Runner>> Runner::start(Settings /*settings*/) {
  return std::make_unique<Runner>();
}

}  // namespace nixie::functions
