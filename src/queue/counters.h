#pragma once

#include <array>
#include <cstdint>

#include "queue/message.h"

namespace nixie::queue {

// What has happened to a queue's messages since its shard loaded. Not stored.
struct Counters {
  std::uint64_t sent = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t deduplicated = 0;
  std::uint64_t dead_letters_arrived = 0;
  std::uint64_t purged = 0;
  std::array<std::uint64_t, death_reasons> deaths{};  // by DeathReason
};

}  // namespace nixie::queue
