#include "store/test_disk.h"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <ranges>

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include "base/uuid.h"

namespace nixie::store {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class TestDisk::Files : public rocksdb::FileSystemWrapper {
 public:
  Files() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}
  [[nodiscard]] const char* Name() const override { return "TestDisk"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(name, options, file, debug);
    if (status.ok()) *file = std::make_unique<File>(std::move(*file), name, *this);
    const std::lock_guard lock(mutex);
    synced_bytes[name] = 0;
    return status;
  }

  IOStatus NewRandomRWFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSRandomRWFile>* file, IODebugContext* debug) override {
    IOStatus status = target()->NewRandomRWFile(name, options, file, debug);
    if (status.ok()) *file = std::make_unique<OverwrittenFile>(std::move(*file), name, *this);
    const std::lock_guard lock(mutex);
    synced_bytes.erase(name);
    return status;
  }

  struct Sector {
    std::uint64_t offset;
    std::string bytes;
  };

  std::mutex mutex;
  std::map<std::string, std::vector<Sector>> overwritten;  // since the file's last sync
  std::map<std::string, std::uint64_t> synced_bytes;
  std::atomic<bool> failing = false;

 private:
  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(std::unique_ptr<FSWritableFile> file, std::string name, Files& files)
        : FSWritableFileOwnerWrapper(std::move(file)), name_(std::move(name)), files_(files) {}

    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }
    IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
      if (files_.failing) return IOStatus::IOError("the test disk has failed");
      const std::lock_guard lock(files_.mutex);
      files_.synced_bytes[name_] = GetFileSize(options, debug);
      return IOStatus::OK();
    }

   private:
    std::string name_;
    Files& files_;
  };

  class OverwrittenFile : public rocksdb::FSRandomRWFileOwnerWrapper {
   public:
    OverwrittenFile(std::unique_ptr<FSRandomRWFile> file, std::string name, Files& files)
        : FSRandomRWFileOwnerWrapper(std::move(file)), name_(std::move(name)), files_(files) {}

    IOStatus Write(std::uint64_t offset, const rocksdb::Slice& bytes, const IOOptions& options,
                   IODebugContext* debug) override {
      const std::lock_guard lock(files_.mutex);
      for (std::uint64_t at = offset; at < offset + bytes.size(); at += sector_bytes) {
        auto& sector = files_.overwritten[name_].emplace_back(Sector{at, std::string(sector_bytes, '\0')});
        rocksdb::Slice read;
        Read(at, sector_bytes, options, &read, sector.bytes.data(), debug).PermitUncheckedError();
      }
      return FSRandomRWFileOwnerWrapper::Write(offset, bytes, options, debug);
    }

    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      if (files_.failing) return IOStatus::IOError("the test disk has failed");
      const std::lock_guard lock(files_.mutex);
      files_.overwritten.erase(name_);
      return IOStatus::OK();
    }

   private:
    static constexpr std::size_t sector_bytes = 512;

    std::string name_;
    Files& files_;
  };
};

TestDisk::TestDisk()
    : path_(std::filesystem::temp_directory_path() / ("nixie-" + Uuid::random().text())),
      files_(std::make_shared<Files>()),
      env_(rocksdb::NewCompositeEnv(files_)) {}

TestDisk::~TestDisk() {
  std::filesystem::remove_all(path_);
}

void TestDisk::fail_syncs(bool fail) {
  files_->failing = fail;
}

bool TestDisk::has_unsynced_overwrites() const {
  const std::lock_guard lock(files_->mutex);
  return !files_->overwritten.empty();
}

void TestDisk::cut_power(const std::function<void()>& stop) {
  fail_syncs(true);
  stop();
  for (const auto& [name, size] : std::exchange(files_->synced_bytes, {})) {
    if (std::filesystem::exists(name)) std::filesystem::resize_file(name, size);
  }
  for (const auto& [name, sectors] : std::exchange(files_->overwritten, {})) {
    std::fstream file(name);
    for (const auto& [offset, bytes] : std::views::reverse(sectors)) {
      if (random_() % 4 != 0) file.seekp(static_cast<std::streamoff>(offset)) << bytes;
    }
  }
  fail_syncs(false);
}

}  // namespace nixie::store
