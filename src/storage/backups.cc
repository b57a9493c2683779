#include "storage/backups.h"

#include <cerrno>
#include <cstring>
#include <map>

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "storage/placement.h"
#include "storage/storage.h"
#include "store/backup.h"
#include "store/backup_socket.h"

namespace nixie::storage {
namespace {

constexpr std::size_t restore_batch_bytes = 8 << 20;

Fallible<> copy_all(File& from, File& to) {
  for (std::string block(1 << 20, '\0');;) {
    auto size = from.read(block);
    NIXIE_TRY(size);
    if (*size == 0) return {};
    NIXIE_TRY(to.write({block.data(), *size}));
  }
}

Fallible<> copy_backup(const Options& options, File& out) {
  if (options.in_folder()) {
    const auto folder = Storage::folder_of(options);
    NIXIE_TRY(folder);
    if (access(folder->c_str(), X_OK) != 0 && errno == EACCES)
      return failure("this user may not read {}. Run the backup as its owner.", *folder);
    if (!file_exists(*folder + "/FORMAT")) return failure("{} is not a data folder. Name one with --data.", *folder);
    if (auto server = store::BackupSocket::connect(*folder)) return copy_all(*server, out);
  }
  auto storage = Storage::open(options);
  NIXIE_TRY(storage);
  return store::write_backup(storage->as_stored(), [&](std::string_view bytes) { return out.write(bytes); });
}

// Reads the whole of a backup, and gives its label.
Fallible<store::Label> verify_backup(File& file) {
  std::optional<store::Label> label;
  NIXIE_TRY(file.seek(0));
  NIXIE_TRY(store::read_backup(file, [&](store::ShardId shard, const Key& key, std::string_view value) -> Fallible<> {
    if (shard != store::own_shard || key != store::Label::key()) return {};
    auto decoded = store::Label::decode(value);
    NIXIE_TRY(decoded);
    label = *decoded;
    return {};
  }));
  if (!label || label->restoring) return failure("{} is of a store that no server has used", file.name());
  return *label;
}

// Commits records to their shards in large batches.
class Loader {
 public:
  explicit Loader(store::Store& store) : store_(store) {}

  Fallible<> add(store::ShardId shard, const Key& key, std::string value) {
    bytes_ += key.bytes.size() + value.size() + 64;
    batches_[shard].put(key, std::move(value));
    return bytes_ < restore_batch_bytes ? Fallible<>() : flush();
  }

  Fallible<> flush() {
    bytes_ = 0;
    for (const auto& [shard, changes] : std::exchange(batches_, {})) {
      auto epoch = store_.acquire(shard);
      NIXIE_TRY(epoch);
      NIXIE_TRY(store_.commit(shard, *epoch, changes));
    }
    return {};
  }

 private:
  store::Store& store_;
  std::map<store::ShardId, Changes> batches_;
  std::size_t bytes_ = 0;
};

}  // namespace

// The file gets its name only once it has been read back whole, so whatever has that name is a backup.
Fallible<> back_up(const Options& options, const std::string& path) {
  if (file_exists(path)) return failure("{} exists already, and a backup overwrites nothing", path);
  const std::string unfinished = fmt::format("{}.{}.part", path, getpid());
  auto file = File::open(unfinished, O_RDWR | O_CREAT | O_EXCL);
  NIXIE_TRY(file);
  const auto written = [&]() -> Fallible<> {
    NIXIE_TRY(copy_backup(options, *file));
    NIXIE_TRY(file->sync());
    NIXIE_TRY(verify_backup(*file));
    if (rename(unfinished.c_str(), path.c_str()) != 0)
      return failure("cannot create {}: {}", path, std::strerror(errno));
    return file->sync_folder();
  }();
  unlink(unfinished.c_str());
  if (written) fmt::print("backed up to {}\n", printable(path));
  return written;
}

Fallible<> restore(const Options& options, const std::string& path, const std::string& key_file) {
  auto file = File::open(path, O_RDONLY);
  NIXIE_TRY(file);
  auto label = verify_backup(*file);
  NIXIE_TRY(label);
  const bool same_key = key_file.empty() && !label->key_check.empty();
  auto cipher = read_cipher(same_key ? options.encryption_key_file : key_file);
  NIXIE_TRY(cipher);
  NIXIE_TRY(label->check(*cipher, same_key ? "--encryption-key-file" : "--backup-key-file"));

  const auto for_each_record = [&](const store::Store::Visit& visit) -> Fallible<> {
    NIXIE_TRY(file->seek(0));
    NIXIE_TRY(
        store::read_backup(*file, [&](store::ShardId shard, const Key& key, std::string_view stored) -> Fallible<> {
          if (shard == store::own_shard) return {};
          if (!*cipher) return visit(shard, key, stored);
          const auto value = (*cipher)->open(shard, key, stored);
          if (!value) throw DamagedRecord("a record does not pass its encryption's check");
          return visit(shard, key, *value);
        }));
    return {};
  };
  if (label->shards > 1 && options.database.empty())
    return failure("{} is a cluster's backup, so it can be restored only with --store", file->name());

  auto storage = Storage::open(options);
  NIXIE_TRY(storage);
  NIXIE_TRY(storage->begin_restore());
  const bool spreads = label->shards != storage->shard_count();
  Placement placement(storage->shard_count());
  if (spreads) {
    NIXIE_TRY(for_each_record([&](store::ShardId, const Key& key, std::string_view value) {
      placement.learn(key, value);
      return Fallible<>();
    }));
  }
  Loader loader(storage->records());
  NIXIE_TRY(for_each_record([&](store::ShardId shard, const Key& key, std::string_view value) -> Fallible<> {
    for (const store::ShardId place : spreads ? placement.shards_of(key) : std::vector{shard})
      NIXIE_TRY(loader.add(place, key, std::string(value)));
    return {};
  }));
  NIXIE_TRY(loader.flush());
  NIXIE_TRY(storage->end_restore());
  fmt::print("restored {}\n", printable(path));
  return {};
}

}  // namespace nixie::storage
