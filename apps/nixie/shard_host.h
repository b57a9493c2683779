#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/metrics/telemetry.h"
#include "cluster/leases.h"
#include "http/event_loop.h"
#include "shard/shard.h"
#include "storage/storage.h"

namespace nixie {

// A server's shards and their threads. An embedded server has one shard, since several would share one log and one
// sync. A node of a cluster has an object for each, and owns those that it holds a lease on.
class ShardHost {
 public:
  struct Settings {
    const Options& options;
    const storage::Storage& storage;
    std::span<const std::unique_ptr<http::EventLoop>> loops;
    api::Telemetry& telemetry;
    std::string base_url;
    cluster::Peers::Answerer answerer;
  };

  [[nodiscard]] static Fallible<std::unique_ptr<ShardHost>> make(const Settings& settings);

  // An embedded server's start: returns once the data is loaded.
  [[nodiscard]] Fallible<> load();

  // A node's start, once it serves at `url`.
  [[nodiscard]] Fallible<> join(const storage::Storage& storage, std::string url);

  // Hands the shards over, if there are other nodes, and answers the long polls.
  void wind_down();

  // Before the loops are destroyed.
  void stop();

  [[nodiscard]] shard::Shards shards() const { return shards_; }
  [[nodiscard]] cluster::Peers* peers() const { return peers_.get(); }  // null for an embedded server

 private:
  void add_shard(const Settings& settings);

  std::vector<std::unique_ptr<http::EventLoop>> readers_;
  std::vector<std::unique_ptr<http::EventLoop>> writers_;
  std::vector<std::unique_ptr<Timer>> timers_;
  std::vector<std::unique_ptr<shard::Shard>> shards_;
  std::unique_ptr<cluster::Peers> peers_;
  std::unique_ptr<cluster::Leases> leases_;
};

}  // namespace nixie
