#include "store/postgres/schema.h"

#include "base/digest.h"
#include "base/log.h"

namespace nixie::store::postgres {
namespace {

constexpr std::uint64_t schema_version = 1;

// One statement, and so one transaction. Of nodes that run it at once, all but the first wait for its first table and
// then fail on it.
constexpr const char* create_schema = R"(DO $schema$ BEGIN
  CREATE TABLE nixie_cluster (version bigint NOT NULL, secret bytea, rewound text);
  INSERT INTO nixie_cluster VALUES (1);
  ALTER TABLE nixie_cluster REPLICA IDENTITY FULL;

  CREATE TABLE nixie_nodes (
    id text PRIMARY KEY, url text NOT NULL, version text NOT NULL, joined_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL, beats bigint NOT NULL, leaving boolean NOT NULL, reaches text NOT NULL);

  CREATE TABLE nixie_shards (
    id bigint PRIMARY KEY, owner text, epoch bigint NOT NULL DEFAULT 0, commits bigint NOT NULL DEFAULT 0)
    WITH (fillfactor = 10);

  -- Rows live for seconds, so vacuum must keep their pace whatever the table's size, and compression would not pay.
  CREATE TABLE nixie_records (key bytea PRIMARY KEY, value bytea NOT NULL) WITH (
    autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off,
    toast.autovacuum_vacuum_scale_factor = 0.01, toast.autovacuum_vacuum_cost_delay = 0, toast.vacuum_truncate = off);
  ALTER TABLE nixie_records ALTER value SET STORAGE EXTERNAL;

  -- Settings can change while the server runs, so every commit asks.
  CREATE FUNCTION nixie_check_settings() RETURNS void LANGUAGE plpgsql AS $$
  DECLARE
    setting text;
  BEGIN
    FOREACH setting IN ARRAY ARRAY['fsync', 'synchronous_commit', 'full_page_writes'] LOOP
      IF current_setting(setting) = 'off' THEN
        RAISE '% is off, so a crash could lose acknowledged messages. Turn it on.', setting;
      END IF;
    END LOOP;
    IF current_setting('synchronous_commit') = 'local' AND current_setting('synchronous_standby_names') <> '' THEN
      RAISE 'synchronous_commit is local, so promoting a standby could lose acknowledged messages. Turn it on.';
    END IF;
  END $$;

  -- The fence is the update of the shard's row, which a takeover locks too. Plans are kept for a session, and the
  -- table may be empty when they are made, so they are held to the index.
  CREATE FUNCTION nixie_commit(shard bigint, own_epoch bigint, own_commits bigint, firsts bytea[], limits bytea[],
                               erased bytea[], keys bytea[], new_values bytea[]) RETURNS void LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    PERFORM nixie_check_settings();
    UPDATE nixie_shards SET commits = commits + 1 WHERE id = shard AND epoch = own_epoch AND commits = own_commits;
    IF NOT FOUND THEN
      RAISE 'shard % has a newer owner', shard;
    END IF;
    FOR i IN 1 .. cardinality(firsts) LOOP
      DELETE FROM nixie_records WHERE key >= firsts[i] AND key < limits[i];
    END LOOP;
    IF cardinality(erased) > 0 THEN
      DELETE FROM nixie_records WHERE key = ANY (erased);
    END IF;
    IF cardinality(keys) > 0 THEN
      INSERT INTO nixie_records SELECT * FROM unnest(keys, new_values)
        ON CONFLICT (key) DO UPDATE SET value = excluded.value;
    END IF;
  END $$;
END $schema$)";

Fallible<bool> has_schema(Database& database) {
  bool found = false;
  NIXIE_TRY(database.run({"SELECT to_regclass('nixie_cluster') IS NOT NULL"}, [&](const Row& row) {
    found = row.number(0) != 0;
    return Fallible<>();
  }));
  return found;
}

std::string rewound_advice(std::string_view evidence) {
  return fmt::format(
      "THE DATABASE WAS REWOUND: {}. Acknowledged messages may be missing from it, and deleted ones back. Bring back "
      "the server that has them, or accept the loss with: UPDATE nixie_cluster SET rewound = NULL",
      evidence);
}

}  // namespace

Fallible<> prepare_schema(Database& database) {
  auto found = has_schema(database);
  NIXIE_TRY(found);
  if (!*found) {
    auto created = database.run({create_schema});
    if (!created && !has_schema(database).value_or(false)) return created;
  }
  NIXIE_TRY(database.run({"SELECT version, rewound FROM nixie_cluster"}, [](const Row& row) -> Fallible<> {
    if (row.number(0) > schema_version)
      return failure("the database has format {}, which is newer than this release reads. Upgrade nixie.",
                     row.number(0));
    if (!row.bytes(1).empty()) return failure("{}", rewound_advice(row.bytes(1)));
    return {};
  }));
  return database.run({"SELECT nixie_check_settings()"});
}

void stop_as_rewound(Database& database, std::string_view evidence) {
  const auto marked =
      database.run({"UPDATE nixie_cluster SET rewound = coalesce(rewound, $1::text)", {std::string(evidence)}});
  log_error(rewound_advice(evidence));
  if (!marked) log_error(marked.error().message);
  std::_Exit(1);
}

Fallible<std::string> read_secret(Database& database) {
  std::string secret = random_bytes(32);
  NIXIE_TRY(database.run({"UPDATE nixie_cluster SET secret = coalesce(secret, $1::bytea) RETURNING secret", {secret}},
                         [&](const Row& row) {
                           secret = row.bytes(0);
                           return Fallible<>();
                         }));
  return secret;
}

}  // namespace nixie::store::postgres
