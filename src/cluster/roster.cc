#include "cluster/roster.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/postgres/schema.h"

namespace nixie::cluster {
namespace {

using store::postgres::bigint;
using store::postgres::Row;

constexpr Duration beat_patience = lease_span / 2;

std::string as_list(std::span<const std::size_t> shards) {
  return fmt::format("{{{}}}", fmt::join(shards, ","));
}

Timestamp time_at(const Row& row, int column) {
  return from_epoch_millis(static_cast<std::int64_t>(row.number(column)));
}

// A shard's time never runs backwards, so one node's wrong clock could expire every message, and outlast that node.
Fallible<> check_clock(const Row& row) {
  constexpr std::chrono::seconds most_skew{60};
  const auto skew = std::chrono::round<std::chrono::seconds>(wall_time() - time_at(row, 0));
  if (std::chrono::abs(skew) <= most_skew) return {};
  return failure("this machine's clock is {} s {} the database's. Set the one that is wrong.",
                 std::chrono::abs(skew).count(), skew.count() > 0 ? "ahead of" : "behind");
}

}  // namespace

Fallible<> Roster::join() {
  NIXIE_TRY(database_->run({"SELECT (extract(epoch FROM now()) * 1000)::bigint"}, check_clock));
  const auto refuse = [&](const Row& row) -> Fallible<> {
    return failure("the node at {} runs nixie {}, and this is {}. Stop every node before starting another release.",
                   row.bytes(0), row.bytes(1), self_.version);
  };
  NIXIE_TRY(database_->run({"SELECT url, version FROM nixie_nodes "
                            "WHERE expires_at > now() AND version <> $1::text AND url <> $2::text",
                            {self_.version, self_.url}},
                           refuse));
  NIXIE_TRY(
      database_->run({"INSERT INTO nixie_shards (id) SELECT generate_series(0, $1::bigint - 1) ON CONFLICT DO NOTHING",
                      {bigint(shard_count)}}));
  // A frozen node tells a rewound database by its row, so rows stay for a long time.
  NIXIE_TRY(database_->run({"DELETE FROM nixie_nodes WHERE expires_at < now() - interval '30 days'"}));
  return database_->run(
      {"UPDATE nixie_nodes SET expires_at = least(expires_at, now()) WHERE url = $1::text", {self_.url}});
}

Fallible<View> Roster::beat(bool leaving, std::span<const std::string> reaches) {
  std::uint64_t beats = 0;
  std::string rewound;
  NIXIE_TRY(database_->run(
      {"INSERT INTO nixie_nodes AS node VALUES ($1::text, $2::text, $3::text, now(), "
       "now() + $4::bigint * interval '1 second', 1, $5::bigint = 1, $6::text) ON CONFLICT (id) DO UPDATE "
       "SET expires_at = excluded.expires_at, beats = node.beats + 1, leaving = excluded.leaving, reaches = "
       "excluded.reaches "
       "RETURNING beats, (SELECT rewound FROM nixie_cluster), nixie_check_settings()",
       {self_.id, self_.url, self_.version, bigint(lease_span.count()), bigint(leaving ? 1 : 0),
        fmt::format("{}", fmt::join(reaches, " "))},
       beat_patience},
      [&](const Row& row) {
        beats = row.number(0);
        rewound = row.bytes(1);
        return Fallible<>();
      }));
  if (beats <= beats_) rewound = fmt::format("it has {} of the {} acknowledged renewals of a lease", beats - 1, beats_);
  if (!rewound.empty()) store::postgres::stop_as_rewound(*database_, rewound);
  beats_ = beats;
  return read();
}

Fallible<View> Roster::read() {
  View view{.owners = std::vector<std::string>(shard_count)};
  const auto add = [&](const Row& row) {
    view.now = time_at(row, 0);
    Member& member = view.members.emplace_back(Member{std::string(row.bytes(1)), std::string(row.bytes(2)),
                                                      std::string(row.bytes(3)), time_at(row, 4), time_at(row, 5),
                                                      row.number(6) != 0});
    for (const std::string_view id : split(row.bytes(7), ' ')) member.reaches.emplace_back(id);
    for (const std::string_view number : split(row.bytes(8), ' ')) {
      if (const auto shard = parse_integer(number)) view.owners.at(*shard) = member.id;
    }
    return Fallible<>();
  };
  NIXIE_TRY(database_->run(
      {"SELECT (extract(epoch FROM now()) * 1000)::bigint, id, url, version, "
       "(extract(epoch FROM joined_at) * 1000)::bigint, (extract(epoch FROM expires_at) * 1000)::bigint, "
       "leaving, reaches, (SELECT string_agg(id::text, ' ') FROM nixie_shards WHERE owner = node.id) "
       "FROM nixie_nodes AS node WHERE expires_at > now() ORDER BY joined_at, id",
       {},
       beat_patience},
      add));
  return view;
}

// A row that is locked is in use, and the next beat tries again. The new epoch fences the old owner out at once.
Fallible<std::vector<std::size_t>> Roster::claim(std::span<const std::size_t> shards) {
  std::vector<std::size_t> claimed;
  if (shards.empty()) return claimed;
  NIXIE_TRY(database_->run(
      {"UPDATE nixie_shards SET owner = $1::text, epoch = epoch + 1 WHERE id IN (SELECT id FROM nixie_shards "
       "WHERE id = ANY ($2::text::bigint[]) AND NOT EXISTS "
       "(SELECT FROM nixie_nodes AS node WHERE node.id = owner AND expires_at > now()) FOR UPDATE SKIP LOCKED) "
       "RETURNING id",
       {self_.id, as_list(shards)},
       beat_patience},
      [&](const Row& row) {
        claimed.push_back(row.number(0));
        return Fallible<>();
      }));
  return claimed;
}

Fallible<> Roster::release(std::span<const std::size_t> shards) {
  if (shards.empty()) return {};
  return database_->run(
      {"UPDATE nixie_shards SET owner = NULL WHERE owner = $1::text AND id = ANY ($2::text::bigint[])",
       {self_.id, as_list(shards)},
       beat_patience});
}

Fallible<> Roster::leave() {
  return database_->run({"DELETE FROM nixie_nodes WHERE id = $1::text", {self_.id}, beat_patience});
}

}  // namespace nixie::cluster
