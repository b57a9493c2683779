#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "store/store.h"

namespace nixie::store {

// AES-256-GCM over the values of records. A sealed value opens only under its own shard and key, so values cannot be
// swapped. Thread-safe.
class Cipher {
 public:
  // The file holds 64 hex digits.
  [[nodiscard]] static Fallible<Cipher> from_file(const std::string& path);

  explicit Cipher(std::string key) : key_(std::move(key)) {}

  [[nodiscard]] std::string seal(ShardId shard, const Key& key, std::string_view value) const;

  // Empty if it is damaged or was sealed with another key.
  [[nodiscard]] std::optional<std::string> open(ShardId shard, const Key& key, std::string_view sealed) const;

 private:
  std::string key_;
};

}  // namespace nixie::store
