#pragma once

#include <cstdint>

#include "client/sqs.h"

namespace nixie::redrive {

// What a reader knows after several polls in a row that brought nothing new. No one fact is proof: a poll can be
// falsely empty, and AWS's depths can be a minute old.
struct EndEvidence {
  client::Depth depth;         // read just now
  std::uint64_t expected = 0;  // the total depth at the start
  std::uint64_t seen = 0;      // not counting newcomers
  std::uint64_t held = 0;
  std::uint64_t newcomers = 0;
  std::uint32_t empty_long_polls = 0;
  Duration quiet{};           // since the last new message
  bool may_reappear = false;  // the lease of a lost reply, or of a run that was killed, may not have lapsed yet
  bool fifo = false;
};

enum class Ending : std::uint8_t {
  done,
  poll_on,
  await_hidden,  // poll on, for messages that are in flight and not ours
  give_up,
};

[[nodiscard]] constexpr Ending judge_ending(const EndEvidence& evidence) {
  using namespace std::chrono_literals;
  const client::Depth& depth = evidence.depth;
  const bool hidden = depth.in_flight > evidence.held;
  if (depth.visible == 0 && depth.delayed == 0 && !hidden) return Ending::done;
  if (hidden && evidence.may_reappear) return Ending::await_hidden;
  if (evidence.empty_long_polls < 3) return Ending::poll_on;
  const bool all_seen = evidence.seen >= evidence.expected;
  if (all_seen && (depth.visible == 0 || evidence.newcomers > 0)) return Ending::done;
  // On a FIFO queue, what we hold explains why the rest does not come.
  if (evidence.quiet < (evidence.fifo && evidence.held > 0 ? 3s : 10s)) return Ending::poll_on;
  return all_seen ? Ending::done : Ending::give_up;
}

}  // namespace nixie::redrive
