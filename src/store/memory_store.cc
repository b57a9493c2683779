#include "store/memory_store.h"

#include <array>
#include <map>
#include <mutex>
#include <utility>

namespace nixie::store {
namespace {

class MemoryStore final : public Store {
 public:
  Fallible<Epoch> acquire(ShardId shard) override {
    const std::lock_guard lock(mutex_);
    return Epoch{++shards_[shard].epoch};
  }

  Fallible<> commit(ShardId shard, Epoch epoch, const Changes& changes) override {
    const std::lock_guard lock(mutex_);
    if (Epoch{shards_[shard].epoch} != epoch) return failure("shard {} has a newer owner", shard);
    for (const auto& [kind, key, value, limit] : changes) {
      Records& records = records_of(shard, key.family);
      switch (kind) {
        case Changes::Kind::put:
          records[key.bytes] = value;
          break;
        case Changes::Kind::erase:
          records.erase(key.bytes);
          break;
        case Changes::Kind::erase_range:
          records.erase(records.lower_bound(key.bytes), records.lower_bound(limit));
          break;
      }
    }
    return {};
  }

  Fallible<std::vector<Bytes>> get(ShardId shard, std::span<const Key> keys) override {
    const std::lock_guard lock(mutex_);
    std::vector<Bytes> values;
    for (const Key& key : keys) {
      const Records& records = records_of(shard, key.family);
      const auto found = records.find(key.bytes);
      values.push_back(found == records.end() ? nullptr : found->second);
    }
    return values;
  }

  Fallible<std::vector<Record>> scan(ShardId shard, const KeyRange& range, std::size_t most) override {
    const std::lock_guard lock(mutex_);
    const Records& records = records_of(shard, range.family);
    std::vector<Record> found;
    for (auto next = records.lower_bound(range.first);
         next != records.end() && next->first < range.limit && found.size() < most; ++next) {
      found.push_back({next->first, next->second});
    }
    return found;
  }

  Fallible<> export_all(const Visit& visit) override {
    std::unique_lock lock(mutex_);
    const auto moment = shards_;
    lock.unlock();
    for (const auto& [id, shard] : moment) {
      for (const Family family : {Family::state, Family::bulk}) {
        for (const auto& [key, value] : shard.families.at(std::to_underlying(family)))
          NIXIE_TRY(visit(id, {family, key}, *value));
      }
    }
    return {};
  }

  bool nearly_full() override { return false; }

 private:
  using Records = std::map<std::string, Bytes>;

  struct Shard {
    std::uint64_t epoch = 0;
    std::array<Records, 2> families;
  };

  Records& records_of(ShardId shard, Family family) { return shards_[shard].families.at(std::to_underlying(family)); }

  std::mutex mutex_;
  std::map<ShardId, Shard> shards_;
};

}  // namespace

std::unique_ptr<Store> make_memory_store() {
  return std::make_unique<MemoryStore>();
}

}  // namespace nixie::store
