#include "store/rocksdb_store.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include <rocksdb/snapshot.h>

#include "store/journaled_database.h"

namespace nixie::store {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

constexpr std::size_t most_kept_batch_bytes = 4 << 20;  // reusing its buffer saves the page faults of a new one
constexpr auto space_check_interval = 5ms;
constexpr auto reclaim_interval = 2s;

std::string stored_key(ShardId shard, std::string_view key) {
  return std::string{static_cast<char>(shard >> 8), static_cast<char>(shard)}.append(key);
}

class RocksDbStore final : public Store {
 public:
  RocksDbStore(std::unique_ptr<DataFolder> folder, const RocksDbSettings& settings)
      : folder_(std::move(folder)),
        env_(settings.env),
        reserve_bytes_(std::min(settings.most_reserved_bytes, folder_->space().capacity / 4)) {}

  ~RocksDbStore() override {
    closing_ = true;
    reclaimer_ = {};
    if (database_ && !failed_) database_->checkpoint().PermitUncheckedError();
  }

  Fallible<> start() {
    NIXIE_TRY(open());
    if (folder_->is_new()) NIXIE_TRY(folder_->mark_format());
    reclaimer_ = std::jthread([this](const std::stop_token& stop) { reclaim_space(stop); });
    return {};
  }

  Fallible<Epoch> acquire(ShardId shard) override {
    const std::lock_guard writing(write_mutex_);
    if (failed_) {
      // A failed write may or may not be in the journal. Only reading that tells.
      const std::lock_guard exclusive(open_mutex_);
      database_.reset();
      NIXIE_TRY(open());
      failed_ = false;
    }
    return Epoch{++epochs_[shard]};
  }

  Fallible<> commit(ShardId shard, Epoch epoch, const Changes& changes) override {
    const std::lock_guard writing(write_mutex_);
    if (Epoch{epochs_[shard]} != epoch) return failure("shard {} has a newer owner", shard);
    if (failed_) return failure("an earlier write to {} failed", folder_->path());
    if (changes.empty()) return {};

    batch_.Clear();
    if (const std::size_t bytes = changes.value_bytes(); bytes > most_kept_batch_bytes)
      batch_ = rocksdb::WriteBatch(bytes + bytes / 16);
    rocksdb::Status status;
    for (const auto& [kind, key, value, limit] : changes) {
      rocksdb::ColumnFamilyHandle* family = handle_of(key.family);
      const std::string first = stored_key(shard, key.bytes);
      if (kind == Changes::Kind::put) status = batch_.Put(family, first, *value);
      if (kind == Changes::Kind::erase) status = batch_.Delete(family, first);
      if (kind == Changes::Kind::erase_range) status = batch_.DeleteRange(family, first, stored_key(shard, limit));
      if (!status.ok()) return problem("write", status);
      if (kind != Changes::Kind::put && key.family == Family::bulk) erased_ = true;
      if (kind == Changes::Kind::erase_range) purged_ = true;
    }
    status = database_->write(batch_);
    if (batch_.GetDataSize() > most_kept_batch_bytes) batch_ = rocksdb::WriteBatch();
    failed_ = !status.ok();
    if (failed_) return problem("write", status);
    return {};
  }

  Fallible<std::vector<Bytes>> get(ShardId shard, std::span<const Key> keys) override {
    const std::shared_lock reading(open_mutex_);
    if (!database_) return failure("{} is not open", folder_->path());
    std::vector<Bytes> values;
    values.reserve(keys.size());
    for (const Key& key : keys) {
      std::string value;
      const auto status = database_->tables().Get({}, handle_of(key.family), stored_key(shard, key.bytes), &value);
      if (!status.ok() && !status.IsNotFound()) return problem("read", status);
      values.push_back(status.ok() ? share(std::move(value)) : nullptr);
    }
    return values;
  }

  Fallible<std::vector<Record>> scan(ShardId shard, const KeyRange& range, std::size_t most) override {
    const std::shared_lock reading(open_mutex_);
    if (!database_) return failure("{} is not open", folder_->path());
    // Without an upper bound the iterator would step over every tombstone after the range.
    const std::string limit = stored_key(shard, range.limit);
    const rocksdb::Slice upper_bound(limit);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &upper_bound;
    const std::unique_ptr<rocksdb::Iterator> next(database_->tables().NewIterator(options, handle_of(range.family)));
    std::vector<Record> records;
    for (next->Seek(stored_key(shard, range.first)); next->Valid() && records.size() < most; next->Next()) {
      records.push_back(
          {std::string(next->key().ToStringView().substr(sizeof shard)), share(next->value().ToString())});
    }
    if (!next->status().ok()) return problem("read", next->status());
    return records;
  }

  Fallible<> export_all(const Visit& visit) override {
    const std::shared_lock reading(open_mutex_);
    if (!database_) return failure("{} is not open", folder_->path());
    rocksdb::ManagedSnapshot moment(&database_->tables());
    rocksdb::ReadOptions options;
    options.snapshot = moment.snapshot();
    options.fill_cache = false;
    for (const Family family : {Family::state, Family::bulk}) {
      const std::unique_ptr<rocksdb::Iterator> next(database_->tables().NewIterator(options, handle_of(family)));
      for (next->Seek(stored_key(0, "")); next->Valid(); next->Next()) {
        // Opening the database again waits for this.
        if (failed_) return failure("a write to {} failed", folder_->path());
        const std::string_view key = next->key().ToStringView();
        const auto shard = static_cast<ShardId>(std::uint8_t(key.at(0)) << 8 | std::uint8_t(key.at(1)));
        NIXIE_TRY(visit(shard, {family, std::string(key.substr(sizeof shard))}, next->value().ToStringView()));
      }
      if (!next->status().ok()) return problem("read", next->status());
    }
    return {};
  }

  bool nearly_full() override {
    if (const auto now = SteadyClock::now(); now >= next_space_check_.load()) {
      next_space_check_ = now + space_check_interval;
      nearly_full_ = folder_->space().available < reserve_bytes_;
    }
    return nearly_full_;
  }

 private:
  Fallible<> open() {
    RocksDbOptions options = rocksdb_options(reserve_bytes_);
    if (env_ != nullptr) options.database.env = env_;
    auto database = std::make_unique<JournaledDatabase>(std::move(options), folder_->path() + "/rocksdb");
    if (const auto status = database->open(folder_->is_new()); !status.ok()) return problem("open", status);
    database_ = std::move(database);
    return {};
  }

  // Erased records take up room until their tombstones are flushed and compacted, which only further writes bring
  // about. That is too late after a purge, and never comes when sends are refused for want of room.
  void reclaim_space(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, reclaim_interval, [&] { return stop.stop_requested(); })) {
      const bool urgent = nearly_full() && erased_.exchange(false);
      const std::shared_lock reading(open_mutex_);
      if (!database_) continue;
      if (purged_.exchange(false) || urgent) {
        for (const Family family : {Family::state, Family::bulk}) compact(handle_of(family), {});
      }
      rewrite_sparse_files();
    }
  }

  // A file of bodies goes once all of them have, so a few old messages can keep many files. Copying the rest out of
  // files that are mostly erased costs no more than was erased.
  void rewrite_sparse_files() {
    const std::uint64_t garbage = bulk_property(rocksdb::DB::Properties::kLiveBlobFileGarbageSize);
    const std::uint64_t all = std::max(garbage, bulk_property(rocksdb::DB::Properties::kLiveBlobFileSize));
    if (garbage <= std::max(reserve_bytes_ / 4, all / (nearly_full() ? 16 : 2))) return;
    const double room = static_cast<double>(folder_->space().available) / 2;
    rocksdb::CompactRangeOptions options;
    options.blob_garbage_collection_policy = rocksdb::BlobGarbageCollectionPolicy::kForce;
    options.blob_garbage_collection_age_cutoff = std::min(1.0, room / static_cast<double>(all - garbage + 1));
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    compact(handle_of(Family::bulk), options);
  }

  // A failure here is the next write's to report.
  void compact(rocksdb::ColumnFamilyHandle* family, rocksdb::CompactRangeOptions options) {
    options.exclusive_manual_compaction = false;
    options.canceled = &closing_;
    database_->tables().CompactRange(options, family, nullptr, nullptr).PermitUncheckedError();
  }

  [[nodiscard]] std::uint64_t bulk_property(const std::string& name) const {
    std::uint64_t value = 0;
    database_->tables().GetIntProperty(handle_of(Family::bulk), name, &value);
    return value;
  }

  [[nodiscard]] rocksdb::ColumnFamilyHandle* handle_of(Family family) const { return database_->handle_of(family); }

  [[nodiscard]] std::unexpected<Failure> problem(std::string_view verb, const rocksdb::Status& status) const {
    return failure("cannot {} the data in {}: {}", verb, folder_->path(), status.ToString());
  }

  std::unique_ptr<DataFolder> folder_;
  rocksdb::Env* env_;
  std::uint64_t reserve_bytes_;

  // The folder's lock keeps other processes out, so epochs need not be stored.
  std::mutex write_mutex_;
  std::map<ShardId, std::uint64_t> epochs_;
  rocksdb::WriteBatch batch_;
  std::atomic<bool> failed_ = false;

  std::shared_mutex open_mutex_;  // reopening takes both mutexes
  std::unique_ptr<JournaledDatabase> database_;

  std::atomic<SteadyClock::time_point> next_space_check_;
  std::atomic<bool> nearly_full_ = false;
  std::atomic<bool> erased_ = false;
  std::atomic<bool> purged_ = false;
  std::atomic<bool> closing_ = false;
  std::jthread reclaimer_;
};

}  // namespace

Fallible<std::unique_ptr<Store>> open_rocksdb_store(std::unique_ptr<DataFolder> folder,
                                                    const RocksDbSettings& settings) {
  auto store = std::make_unique<RocksDbStore>(std::move(folder), settings);
  NIXIE_TRY(store->start());
  return store;
}

}  // namespace nixie::store
