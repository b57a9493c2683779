#pragma once

#include <cstddef>
#include <cstdint>

#include "base/changes.h"
#include "queue/body_cache.h"
#include "queue/counters.h"
#include "queue/limits.h"
#include "queue/outbox.h"

namespace nixie::queue {

// What the queues of one shard share.
struct Commons {
  explicit Commons(const Limits& chosen) : limits(chosen) {}

  Limits limits;
  Changes changes;          // the open batch
  std::uint64_t batch = 1;  // its number
  std::size_t window_bytes = 0;
  BodyCache bodies{limits.body_cache_bytes};
  Outbox outbox{changes, batch};
  Meters meters;
  bool disk_nearly_full = false;
};

}  // namespace nixie::queue
