#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "shard/shard.h"

namespace nixie::demo {

// Plays out a made-up incident on an empty shard, with producers and failing consumers, over the past half hour.
// Blocks until its dead letters have landed.
[[nodiscard]] Fallible<> stage_incident(shard::Shard& shard, std::string_view account);

// What happened and what to try, for a server at `url`. `dlq` is the command that runs that program.
[[nodiscard]] std::string introduction(std::string_view dlq, std::string_view url);

}  // namespace nixie::demo
