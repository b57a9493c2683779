#pragma once

#include <atomic>
#include <thread>

#include "cluster/peers.h"
#include "cluster/roster.h"
#include "shard/caller.h"

namespace nixie::cluster {

// Keeps this node's lease, on a thread of its own, and starts and stops its shards as the plan says. Leases decide
// only when to take a shard over: safety is the store's fence. Thread-safe.
class Leases {
 public:
  Leases(Roster roster, std::string self, shard::Shards shards, Peers& peers)
      : roster_(std::move(roster)), self_(std::move(self)), shards_(shards), peers_(peers) {}

  // Returns after the first beat.
  [[nodiscard]] Fallible<> join();

  // Blocks until the shards have been handed over, or a lease's span has passed.
  void leave();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Fallible<> beat();
  [[nodiscard]] Fallible<> follow_plan(View& view);
  void keep_beating(const std::stop_token& stop);

  Roster roster_;
  std::string self_;
  shard::Shards shards_;
  Peers& peers_;
  std::atomic<bool> leaving_ = false;
  std::jthread thread_;
};

}  // namespace nixie::cluster
