#pragma once

#include "api/front/front.h"
#include "store/store.h"

namespace nixie::api {

// Has a request that ended in not_owner answered by the owner of `call.elsewhere`.
Task<http::Response> forward(Call& call);

// The other end of that, and of shard/ask.h.
Reply<std::string> answer_peer(const Front& front, shard::Caller& caller, store::ShardId shard, std::uint64_t question,
                               std::string body);

}  // namespace nixie::api
