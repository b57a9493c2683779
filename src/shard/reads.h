#pragma once

#include <memory>
#include <vector>

#include "queue/catalog.h"
#include "queue/outcome.h"
#include "shard/environment.h"

// A shard's blocking reads of the store, to be made off its thread.
namespace nixie::shard {

struct Loaded {
  store::Epoch epoch{};
  std::unique_ptr<queue::Catalog> catalog;
};

// Takes a new epoch, then reads all that a shard keeps in memory.
[[nodiscard]] Fallible<Loaded> acquire_and_load(const Environment& environment);

// The answer to a Need.
struct Supply {
  std::vector<Record> chunk_states;
  std::vector<Bytes> bodies;
};

[[nodiscard]] Fallible<Supply> fetch(const Environment& environment, const queue::Need& need);

// On the shard's thread. The bodies stay readable for as long as `supply` is kept.
[[nodiscard]] Fallible<> hand_over(const Supply& supply, const queue::Need& need, queue::Queue& queue);

}  // namespace nixie::shard
