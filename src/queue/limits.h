#pragma once

#include <cstddef>

namespace nixie::queue {

// Bounds on a shard's memory and work. Tests shrink them to reach every path with few messages.
struct Limits {
  // Whether to make the refusals that only AWS makes: see docs/compatibility.md.
  bool strict = false;

  std::size_t queues = 100'000;
  std::size_t in_flight = 120'000;             // per queue
  std::size_t deduplication_ids = 10'000'000;  // per queue, in five minutes
  std::size_t receive_attempt_ids = 500'000;   // likewise

  std::size_t segment_messages = 1024;  // at most segment_span
  std::size_t chunk_messages = 64;
  std::size_t chunk_bytes = 64 << 10;

  std::size_t window_bytes = 160 << 20;  // the delivery state of all queues
  std::size_t body_cache_bytes = 64 << 20;
  std::size_t keep_arrivals = 32 << 10;  // a queue with more messages in memory pages new ones out
  std::size_t look_ahead = 128 << 10;    // how many messages a receive sees past, for a free group or a quiet one
  std::size_t visited_segments = 4;      // stay in memory after a scan has read them

  std::size_t step_bytes = 1 << 20;     // bodies that one call reads or moves, past its first message
  std::size_t batch_bytes = 256 << 20;  // waiting to be committed
  std::size_t outbox_bytes = 64 << 20;  // departing messages of all queues
};

}  // namespace nixie::queue
