#pragma once

#include <memory>

#include "store/cipher.h"
#include "store/store.h"

namespace nixie::store {

// A layer that seals each value on its way into `inner`, which must outlive it. Keys stay in the clear, for ordering.
[[nodiscard]] std::unique_ptr<Store> make_encrypted_store(Store& inner, Cipher cipher);

}  // namespace nixie::store
