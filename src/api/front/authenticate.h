#pragma once

#include "access/keyring.h"
#include "aws/error.h"
#include "http/exchange.h"

namespace nixie::api {

// The key that made the request. A scraper that cannot sign may `use_password` instead.
[[nodiscard]] aws::Result<access::KeyPointer> authenticate(const http::Request& request, const access::Keyring& keys,
                                                           bool use_password);

}  // namespace nixie::api
