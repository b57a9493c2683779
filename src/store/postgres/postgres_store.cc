#include "store/postgres/postgres_store.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "store/postgres/schema.h"

namespace nixie::store::postgres {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t prefix_bytes = 3;

std::string row_key(ShardId shard, Family family, std::string_view key) {
  return std::string{static_cast<char>(shard >> 8), static_cast<char>(shard), static_cast<char>(family)}.append(key);
}

// A batch as sets: ranges to erase, and then what becomes of each key in the end. In the order of nixie_commit.
std::vector<std::string> as_arrays(ShardId shard, const Changes& changes) {
  std::vector<std::pair<std::string, std::string>> ranges;
  std::map<std::string, const std::string*> ends;
  for (const auto& [kind, key, value, limit] : changes) {
    std::string first = row_key(shard, key.family, key.bytes);
    if (kind != Changes::Kind::erase_range) {
      ends[std::move(first)] = value.get();
    } else if (key.bytes < limit) {
      const auto& range = ranges.emplace_back(std::move(first), row_key(shard, key.family, limit));
      ends.erase(ends.lower_bound(range.first), ends.lower_bound(range.second));
    }
  }
  std::vector<std::string_view> firsts;
  std::vector<std::string_view> limits;
  std::vector<std::string_view> erased;
  std::vector<std::string_view> keys;
  std::vector<std::string_view> values;
  for (const auto& [first, limit] : ranges) {
    firsts.push_back(first);
    limits.push_back(limit);
  }
  for (const auto& [key, value] : ends) {
    (value != nullptr ? keys : erased).push_back(key);
    if (value != nullptr) values.push_back(*value);
  }
  std::vector<std::string> arrays;
  for (const auto* items : {&firsts, &limits, &erased, &keys, &values}) arrays.push_back(bytea_array(*items));
  return arrays;
}

class PostgresStore final : public Store {
 public:
  PostgresStore(std::shared_ptr<Database> database, std::string node)
      : database_(std::move(database)), node_(std::move(node)) {}

  Fallible<Epoch> acquire(ShardId shard) override {
    const std::uint64_t acknowledged = commits_of(shard);
    std::optional<Epoch> epoch;
    std::uint64_t commits = 0;
    NIXIE_TRY(database_->run({"INSERT INTO nixie_shards AS shard (id, epoch) VALUES ($1::bigint, 1) "
                              "ON CONFLICT (id) DO UPDATE SET epoch = shard.epoch + 1 "
                              "WHERE coalesce(shard.owner, $2::text) = $2::text RETURNING epoch, commits",
                              {bigint(shard), node_}},
                             [&](const Row& row) {
                               epoch = Epoch{row.number(0)};
                               commits = row.number(1);
                               return Fallible<>();
                             }));
    if (!epoch) return failure("shard {} is leased to another node", shard);
    if (commits < acknowledged) {
      stop_as_rewound(*database_,
                      fmt::format("shard {} has {} commits of the {} acknowledged", shard, commits, acknowledged));
    }
    note_commits(shard, commits);
    return *epoch;
  }

  // The count is part of the fence, so that nothing is built on a database that has lost commits of this epoch.
  Fallible<> commit(ShardId shard, Epoch epoch, const Changes& changes) override {
    const std::uint64_t commits = commits_of(shard);
    Statement statement{"SELECT nixie_commit($1, $2, $3, $4, $5, $6, $7, $8)",
                        {bigint(shard), bigint(std::to_underlying(epoch)), bigint(commits)}};
    std::ranges::move(as_arrays(shard, changes), std::back_inserter(statement.parameters));
    // A purge takes as long as its queue is deep.
    if (std::ranges::count(changes, Changes::Kind::erase_range, &Changes::Change::kind) > 0) statement.patience = 10min;
    NIXIE_TRY(database_->run(statement));
    note_commits(shard, commits + 1);
    return {};
  }

  Fallible<std::vector<Bytes>> get(ShardId shard, std::span<const Key> keys) override {
    std::vector<std::string> names;
    for (const Key& key : keys) names.push_back(row_key(shard, key.family, key.bytes));
    std::vector<Bytes> values(keys.size());
    NIXIE_TRY(database_->run({"SELECT place, value FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (key, place) "
                              "JOIN nixie_records USING (key)",
                              {bytea_array(std::vector<std::string_view>(names.begin(), names.end()))}},
                             [&](const Row& row) {
                               values.at(row.number(0) - 1) = share(std::string(row.bytes(1)));
                               return Fallible<>();
                             }));
    return values;
  }

  Fallible<std::vector<Record>> scan(ShardId shard, const KeyRange& range, std::size_t most) override {
    std::vector<Record> records;
    NIXIE_TRY(database_->run({"SELECT key, value FROM nixie_records WHERE key >= $1::bytea AND key < $2::bytea ORDER "
                              "BY key LIMIT $3::bigint",
                              {row_key(shard, range.family, range.first), row_key(shard, range.family, range.limit),
                               bigint(std::min<std::size_t>(most, std::numeric_limits<std::int64_t>::max()))}},
                             [&](const Row& row) {
                               records.push_back(
                                   {std::string(row.bytes(0).substr(prefix_bytes)), share(std::string(row.bytes(1)))});
                               return Fallible<>();
                             }));
    return records;
  }

  Fallible<> export_all(const Visit& visit) override {
    return database_->stream({"SELECT key, value FROM nixie_records ORDER BY key", {}, 10min}, [&](const Row& row) {
      const std::string_view key = row.bytes(0);
      const auto shard = static_cast<ShardId>(std::uint8_t(key.at(0)) << 8 | std::uint8_t(key.at(1)));
      return visit(shard, {static_cast<Family>(key.at(2)), std::string(key.substr(prefix_bytes))}, row.bytes(1));
    });
  }

  // SQL cannot tell.
  bool nearly_full() override { return false; }

 private:
  std::uint64_t commits_of(ShardId shard) {
    const std::lock_guard lock(mutex_);
    return commits_[shard];
  }

  void note_commits(ShardId shard, std::uint64_t commits) {
    const std::lock_guard lock(mutex_);
    commits_[shard] = std::max(commits_[shard], commits);
  }

  std::shared_ptr<Database> database_;
  std::string node_;
  std::mutex mutex_;
  std::map<ShardId, std::uint64_t> commits_;  // that the database has acknowledged
};

}  // namespace

std::unique_ptr<Store> make_store(std::shared_ptr<Database> database, std::string node) {
  return std::make_unique<PostgresStore>(std::move(database), std::move(node));
}

}  // namespace nixie::store::postgres
