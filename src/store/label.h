#pragma once

#include <optional>
#include <string>

#include "store/cipher.h"
#include "store/store.h"

namespace nixie::store {

// What a store says of itself, in one record that is never encrypted.
struct Label {
  std::string key_check;  // empty if the data is not encrypted
  std::uint16_t shards = 1;
  bool restoring = false;

  [[nodiscard]] static Key key() { return {Family::state, "label"}; }
  [[nodiscard]] static Label make(const std::optional<Cipher>& cipher, std::uint16_t shards);

  // Empty for a store that is new.
  [[nodiscard]] static Fallible<std::optional<Label>> read(Store& store);
  [[nodiscard]] Fallible<> write(Store& store) const;

  // The store's own label, which becomes this one if it has none. Of nodes that start together, one wins.
  [[nodiscard]] Fallible<Label> propose(Store& store) const;

  [[nodiscard]] static Fallible<Label> decode(std::string_view value);

  // Fails, with advice, unless `cipher` is what the data was written with. `flag` is the one that names a key.
  [[nodiscard]] Fallible<> check(const std::optional<Cipher>& cipher, std::string_view flag) const;

 private:
  [[nodiscard]] Fallible<> commit(Store& store, Epoch epoch) const;
};

}  // namespace nixie::store
