#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "access/policy.h"
#include "base/digest.h"

namespace nixie::access {

struct Key {
  std::string id;
  std::string secret;
  std::string principal;  // an ARN
  Policy policy;
  bool of_function = false;  // whose requests never leave the machine
};

using KeyPointer = std::shared_ptr<const Key>;

// The keys of the key file, and those that functions are given. Thread-safe.
class Keyring {
 public:
  explicit Keyring(std::string_view account) : account_(account) {}

  // Replaces the file's keys, or changes nothing if the file has a mistake. Gives their number.
  [[nodiscard]] Fallible<std::size_t> load(const std::string& path);

  // Null if there is none.
  [[nodiscard]] KeyPointer find(std::string_view id) const;

  // A key of the function's own. It has the rights of the role, or else of the file's key, that the role's ARN names.
  [[nodiscard]] KeyPointer issue(std::string_view function_name, std::string_view role_arn) const;

 private:
  [[nodiscard]] KeyPointer function_key(std::string_view id) const;

  std::string account_;
  std::string function_seed_ = random_bytes(32);
  mutable std::shared_mutex mutex_;
  std::map<std::string, KeyPointer, std::less<>> keys_;
};

}  // namespace nixie::access
