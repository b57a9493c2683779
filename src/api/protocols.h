#pragma once

#include <string_view>

#include "api/actions.h"
#include "api/call.h"
#include "http/exchange.h"

namespace nixie::api {

// Finds the action that a request names, over JSON, CBOR or Query, performs it, and answers in the same protocol.
// It sets `call.action` once it knows the action, and may end off the request's loop: see Caller::off_loop.
Task<http::Response> perform_action(Call& call);

// The same, for a request of a known protocol.
Task<http::Response> perform_json(Call& call);
Task<http::Response> perform_cbor(Call& call);
Task<http::Response> perform_query(Call& call);

// An error in the request's protocol, for one that reaches no action.
[[nodiscard]] http::Response error_response(const http::Request& request, const aws::Error& error);

// What a request is signed for; empty if it is not signed. `credential_parameter` is a presigned URL's.
struct Scope {
  std::string_view region;
  std::string_view service;
};
[[nodiscard]] Scope scope_of(const http::Request& request, std::string_view credential_parameter = {});

// To the region of the scope, or the one that a host such as sqs.eu-west-1.localhost names, or else the default.
[[nodiscard]] aws::Result<> set_region(Call& call, std::string_view credential_parameter = {});

}  // namespace nixie::api
