#pragma once

#include <string>

#include "functions/workers/feeds.h"

// A trigger runs on its queue's node, but only the function's own node can hold it to its reserved concurrency.
namespace nixie::functions {

// Runs it here, unless the function has reserved concurrency and is another node's. On the workers' loop.
[[nodiscard]] Task<Completion> invoke_for_trigger(Floor& floor, Invocation invocation);

// That other node's side. It starts and ends on the caller's loop.
[[nodiscard]] shard::Reply<std::string> invoke_for_peer(Floor& floor, shard::Caller& peer, std::string request);

}  // namespace nixie::functions
