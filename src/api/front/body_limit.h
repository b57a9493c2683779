#pragma once

#include "http/exchange.h"

namespace nixie::api {

// An upload of a function's code may be as large as on AWS, where a 50 MB zip travels as base64.
[[nodiscard]] inline std::size_t body_limit_of(const http::Request& request) {
  if (!request.target.starts_with("/2015-03-31/functions")) return http::max_body_bytes;
  const std::string_view path = request.path();
  const bool upload =
      request.method == "PUT" ? path.ends_with("/code") : path.ends_with("/functions") || path.ends_with("/functions/");
  return upload ? 70'167'211 : http::max_body_bytes;
}

}  // namespace nixie::api
