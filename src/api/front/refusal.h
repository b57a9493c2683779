#pragma once

#include "aws/error.h"
#include "http/exchange.h"

namespace nixie::api {

// An error in the form of the request's own service.
[[nodiscard]] http::Response refusal_of(const http::Request& request, const aws::Error& error);

}  // namespace nixie::api
