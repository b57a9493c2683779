#pragma once

#include <memory>
#include <random>
#include <vector>

#include "shard/shard.h"
#include "store/store.h"

namespace nixie::shard {

// Real shards in a simulated world. A seed decides which thread runs next, which commits and reads fail and how, and
// which shipments are lost or come again late.
class TestWorld {
 public:
  struct Faults {
    int percent = 0;
    bool late_shipments = false;
  };

  TestWorld(std::uint32_t seed, const queue::Limits& limits, std::size_t shard_count);
  ~TestWorld();

  Faults faults;
  std::size_t failed_commits = 0;

  [[nodiscard]] std::size_t below(std::size_t limit) { return random_() % limit; }
  [[nodiscard]] Shard& owner_of(const queue::QueueName& name) { return *shards_[shard_of(name, shards_.size())]; }

  // Runs one action that is ready. False if there is none.
  bool step();
  void come_to_rest();  // throws if there is no end to the actions
  void pass(Duration span);

  // Drops every shard with all its work in progress, and starts it again on the same store.
  void crash();

 private:
  class Thread;
  class FaultyStore;

  [[nodiscard]] bool unlucky() { return static_cast<int>(below(100)) < faults.percent; }
  void start();
  void carry(queue::Shipment shipment, Environment::Delivered delivered);
  void hand_in(queue::Shipment shipment, Environment::Delivered delivered);

  std::mt19937 random_;
  queue::Limits limits_;
  Timestamp now_ = from_epoch_millis(1'800'000'000'000);
  std::unique_ptr<FaultyStore> store_;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::vector<std::unique_ptr<Shard>> shards_;
  std::vector<queue::Shipment> strays_;
};

}  // namespace nixie::shard
