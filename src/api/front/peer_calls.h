#pragma once

#include "api/front/front.h"
#include "store/store.h"

namespace nixie::api {

// The other end of forwarding.h, and of shard/ask.h.
Reply<std::string> answer_peer(const Front& front, shard::Caller& caller, store::ShardId shard, std::uint64_t question,
                               std::string body);

}  // namespace nixie::api
