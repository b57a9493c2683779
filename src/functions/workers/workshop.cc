#include "functions/workers/workshop.h"

#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "functions/workers/package.h"
#include "queue/records.h"
#include "shard/shard.h"

namespace nixie::embedded {
std::string_view node_bootstrap();
std::string_view python_bootstrap();
}  // namespace nixie::embedded

namespace nixie::functions {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_prefix = "nixie-functions-";

// A descriptor that holds the folder's lock, or -1 if another server has it.
int lock_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Those of servers that were killed. A folder with no bootstraps yet may be about to be locked.
void remove_abandoned_folders() {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::temp_directory_path(), ignored)) {
    const fs::path& folder = entry.path();
    if (!folder.filename().string().starts_with(temporary_prefix) || !fs::exists(folder / node_script, ignored))
      continue;
    const int lock = lock_folder(folder);
    struct stat status{};
    if (lock >= 0 && fstat(lock, &status) == 0 && status.st_uid == geteuid()) fs::remove_all(folder, ignored);
    if (lock >= 0) close(lock);
  }
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush))
    throw fs::filesystem_error("cannot write", path, {errno, std::generic_category()});
}

}  // namespace

Workshop::Workshop(store::Store& store, std::size_t shards, fs::path data_folder, Doorway doorway)
    : store_(store), shards_(shards), data_folder_(std::move(data_folder)), doorway_(std::move(doorway)) {}

Workshop::~Workshop() {
  thread_.stop();
  std::error_code ignored;
  if (!root_.empty()) fs::remove_all(root_, ignored);
  if (root_lock_ >= 0) close(root_lock_);
}

void Workshop::open() {
  if (root_.empty() && data_folder_.empty()) {
    remove_abandoned_folders();
    std::string name = fs::absolute(fs::temp_directory_path() / fmt::format("{}XXXXXX", temporary_prefix));
    if (mkdtemp(name.data()) == nullptr)
      throw fs::filesystem_error("cannot make", name, {errno, std::generic_category()});
    root_ = name;
    root_lock_ = lock_folder(root_);
  } else if (root_.empty()) {
    root_ = fs::absolute(data_folder_ / "functions");
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }
  if (fs::exists(root_ / "package.json")) return;
  fs::create_directories(root_);
  write_whole_file(root_ / node_script, embedded::node_bootstrap());
  write_whole_file(root_ / python_script, embedded::python_bootstrap());
  // Or else the "type" of some package.json further up would decide how Node reads a function's files.
  write_whole_file(root_ / "package.json", "{}");
}

Fallible<Command> Workshop::unpack(const Function& function, const Version& version) {
  try {
    open();
    const Layout layout{root_, root_ / version.revision / "task", root_ / version.revision / "tmp"};
    const auto zip = read_code(store_, shards_, function, version.code);
    NIXIE_TRY(zip);
    NIXIE_TRY(unpack_package(*zip, layout.task));
    fs::create_directory(layout.scratch);
    return command_for(function, version, layout, doorway_);
  } catch (const std::runtime_error& error) {
    return failure("{}", error.what());
  }
}

void Workshop::prepare(FunctionPointer function, VersionPointer version,
                       std::move_only_function<void(Fallible<Command>)> done) {
  thread_.post([this, function = std::move(function), version = std::move(version), done = std::move(done)]() mutable {
    done(unpack(*function, *version));
  });
}

void Workshop::discard(const std::string& revision) {
  thread_.post([this, revision] {
    std::error_code ignored;
    if (!root_.empty()) fs::remove_all(root_ / revision, ignored);
  });
}

Fallible<std::string> read_code(store::Store& store, std::size_t shards, const Function& function, const Code& code) {
  std::string zip;
  zip.reserve(code.bytes);
  for (const Key& key : code.keys(function.id)) {
    const auto part = store.get(shard::shard_of(function.name, shards), {&key, 1});
    NIXIE_TRY(part);
    if (!part->front()) return failure("its code has just been replaced");
    zip += queue::read_record(*part->front()).rest();
  }
  return zip;
}

}  // namespace nixie::functions
