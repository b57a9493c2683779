#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "api/call.h"

namespace nixie::api {

// Among the calls between nodes, the number of one that carries a request.
inline constexpr std::uint64_t whole_request = 0;

// Its reply: the status, the header lines and the body.
using Forwarded = std::tuple<int, std::string, std::string>;

// Whether the response only says that the resource is another node's.
[[nodiscard]] bool is_misdirected(const Call& call, const http::Response& response);

// Has a request that ended in not_owner answered by the owner of `call.elsewhere`.
Task<http::Response> forward(Call& call);

}  // namespace nixie::api
