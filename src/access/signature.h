#pragma once

#include <functional>
#include <string_view>

#include "access/keyring.h"
#include "aws/error.h"
#include "base/time.h"

namespace nixie::access {

// A request as it came over the wire.
struct Presented {
  std::string_view method;
  std::string_view path;
  std::string_view query;
  std::string_view body;

  // By its name in lower case, with the values of repeated ones joined by commas. Empty if there is none.
  std::function<std::string(std::string_view name)> header;
};

// The key that signed the request with Signature Version 4, in its headers or its query. Thread-safe.
[[nodiscard]] aws::Result<KeyPointer> verify_signature(const Presented& request, const Keyring& keys, Timestamp now);

// The key whose id and secret are the user and password of an Authorization header of the Basic scheme.
[[nodiscard]] aws::Result<KeyPointer> verify_password(std::string_view authorization, const Keyring& keys);

}  // namespace nixie::access
