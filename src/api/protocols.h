#pragma once

#include "api/call.h"
#include "http/exchange.h"

namespace nixie::api {

// Finds the action that a request names, over JSON or Query, performs it, and answers in the same protocol.
// It may end off the request's loop: see Call::off_loop.
Task<http::Response> perform_action(Call& call);

// An error in the request's protocol, for one that reaches no action.
[[nodiscard]] http::Response error_response(const http::Request& request, const aws::Error& error);

}  // namespace nixie::api
