#pragma once

#include <unordered_map>
#include <vector>

#include "queue/records.h"
#include "store/store.h"

namespace nixie::storage {

// Spreads the records of an embedded server's one shard over those of a cluster. Both throw DamagedRecord.
class Placement {
 public:
  explicit Placement(std::size_t shards) : shards_(shards) {}

  // To be given every record first. Each resource has one that names it, and its other records share that one's id.
  void learn(const Key& key, std::string_view value);

  [[nodiscard]] std::vector<store::ShardId> shards_of(const Key& key) const;

 private:
  std::size_t shards_;
  std::unordered_map<queue::QueueId, store::ShardId> owners_;
  std::unordered_map<queue::QueueId, store::ShardId> metrics_;  // whose ids are a count of their own
};

}  // namespace nixie::storage
