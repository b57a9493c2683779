#include "store/data_folder.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace nixie::store {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;

std::string last_error() {
  return std::generic_category().message(errno);
}

}  // namespace

Fallible<std::unique_ptr<DataFolder>> DataFolder::open(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return failure("cannot make the data folder {}: {}. Choose another with --data.", path, error.message());
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return failure("cannot open the data folder {}: {}", path, last_error());
  auto folder = std::make_unique<DataFolder>(fs::absolute(path).lexically_normal(), descriptor);
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return failure("cannot lock the data folder {}: {}", path, last_error());
    return failure(
        "the data folder {} is in use by another nixie. Stop that one, or choose another folder with --data.", path);
  }
  // Even a backup rewrites some of the store's files.
  if (struct stat status{}; geteuid() == 0 && fstat(descriptor, &status) == 0 && status.st_uid != 0) {
    return failure("{0} belongs to user {1}, who could not read what root wrote there. Run this with sudo -u '#{1}'.",
                   path, status.st_uid);
  }
  NIXIE_TRY(folder->check_format());
  // A volume that a group shares may not be ours to change. What the server puts in it is private all the same.
  if (fchmod(descriptor, S_IRWXU) != 0 && errno != EPERM)
    return failure("cannot make the data folder {} private: {}", path, last_error());
  return folder;
}

DataFolder::~DataFolder() {
  close(descriptor_);
}

Fallible<> DataFolder::check_format() {
  std::ifstream file(path_ + "/FORMAT");
  if (!file) {
    // A first start that was cut short leaves only these.
    for (const auto& entry : fs::directory_iterator(path_)) {
      const fs::path name = entry.path().filename();
      if (name != "rocksdb" && name != "FORMAT.new" && name != "lost+found") {
        return failure(
            "{} holds other files and no readable FORMAT, so it is not a data folder. Give --data an empty or new one.",
            path_);
      }
    }
    is_new_ = true;
    return {};
  }
  std::string product;
  int version = 0;
  if (!(file >> product >> version) || product != "nixie" || version < 1) {
    return failure("{}/FORMAT is damaged: it should hold \"nixie\" and a format number.", path_);
  }
  if (version > format_version) {
    return failure("the data in {} has format {}, which is newer than this release reads ({}). Upgrade nixie.", path_,
                   version, format_version);
  }
  return {};
}

Fallible<> DataFolder::mark_format() {
  const std::string text = fmt::format("nixie {}\n", format_version);
  const int file = openat(descriptor_, "FORMAT.new", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const int parent = openat(descriptor_, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool stored = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) && fsync(file) == 0 &&
                      renameat(descriptor_, "FORMAT.new", descriptor_, "FORMAT") == 0 && fsync(descriptor_) == 0 &&
                      (parent < 0 || fsync(parent) == 0);
  const std::string problem = last_error();
  close(file);
  close(parent);
  if (!stored) return failure("cannot write {}/FORMAT: {}", path_, problem);
  is_new_ = false;
  return {};
}

DataFolder::Space DataFolder::space() const {
  struct statvfs info{};
  fstatvfs(descriptor_, &info);
  return {.capacity = info.f_blocks * info.f_frsize, .available = info.f_bavail * info.f_frsize};
}

}  // namespace nixie::store
