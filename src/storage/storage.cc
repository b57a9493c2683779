#include "storage/storage.h"

#include <cstdlib>

#include "cluster/view.h"
#include "store/encrypted_store.h"
#include "store/memory_store.h"
#include "store/postgres/postgres_store.h"
#include "store/postgres/schema.h"
#include "store/rocksdb_store.h"

namespace nixie::storage {

Fallible<std::optional<store::Cipher>> read_cipher(const std::string& path) {
  if (path.empty()) return std::nullopt;
  auto cipher = store::Cipher::from_file(path);
  NIXIE_TRY(cipher);
  return *cipher;
}

Fallible<std::string> Storage::folder_of(const Options& options) {
  if (!options.data.empty()) return options.data;
  // The XDG specification has a relative path ignored.
  if (const char* xdg = std::getenv("XDG_DATA_HOME"); xdg != nullptr && *xdg == '/')
    return fmt::format("{}/nixie", xdg);
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0')
    return fmt::format("{}/.local/share/nixie", home);
  return failure("neither XDG_DATA_HOME nor HOME is set. Name a data folder with --data.");
}

Fallible<Storage> Storage::open(const Options& options) {
  Storage storage;
  auto cipher = read_cipher(options.encryption_key_file);
  NIXIE_TRY(cipher);
  storage.cipher_ = std::move(*cipher);
  if (!options.database.empty()) {
    auto database = store::postgres::Database::open(options.database);
    NIXIE_TRY(database);
    storage.database_ = std::move(*database);
    storage.stored_ = store::postgres::make_store(storage.database_, storage.node_id_);
    storage.label_.shards = cluster::shard_count;
    storage.place_ = "in PostgreSQL";
    return storage;
  }
  if (options.ephemeral) {
    storage.stored_ = store::make_memory_store();
    storage.place_ = "in memory only";
    return storage;
  }
  const auto path = folder_of(options);
  NIXIE_TRY(path);
  auto folder = store::DataFolder::open(*path);
  NIXIE_TRY(folder);
  storage.place_ = storage.folder_ = (*folder)->path();
  auto store = store::open_rocksdb_store(std::move(*folder));
  NIXIE_TRY(store);
  storage.stored_ = std::move(*store);
  return storage;
}

Fallible<> Storage::unlock() {
  if (database_) NIXIE_TRY(store::postgres::prepare_schema(*database_));
  auto label = store::Label::make(cipher_, label_.shards).propose(*stored_);
  NIXIE_TRY(label);
  label_ = *label;
  NIXIE_TRY(label_.check(cipher_, "--encryption-key-file"));
  if (cipher_) encrypted_ = store::make_encrypted_store(*stored_, *cipher_);
  return {};
}

Fallible<> Storage::relabel(bool restoring) {
  label_ = store::Label::make(cipher_, label_.shards);
  label_.restoring = restoring;
  if (cipher_) encrypted_ = store::make_encrypted_store(*stored_, *cipher_);
  return label_.write(*stored_);
}

Fallible<> Storage::begin_restore() {
  if (database_) NIXIE_TRY(store::postgres::prepare_schema(*database_));
  auto label = store::Label::read(*stored_);
  NIXIE_TRY(label);
  if (*label && !(*label)->restoring)
    return failure("a server has used this store, and a restore overwrites nothing. Restore into a new one.");
  for (store::ShardId shard = 0; *label && shard < (*label)->shards; ++shard) {
    auto epoch = stored_->acquire(shard);
    NIXIE_TRY(epoch);
    Changes changes;
    for (const Family family : {Family::state, Family::bulk}) changes.erase(KeyRange{family, "", "\xff"});
    NIXIE_TRY(stored_->commit(shard, *epoch, changes));
  }
  return relabel(true);
}

Fallible<> Storage::end_restore() {
  return relabel(false);
}

}  // namespace nixie::storage
