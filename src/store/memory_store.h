#pragma once

#include <memory>

#include "store/store.h"

namespace nixie::store {

// Keeps nothing past its own life.
[[nodiscard]] std::unique_ptr<Store> make_memory_store();

}  // namespace nixie::store
