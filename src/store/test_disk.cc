#include "store/test_disk.h"

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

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

  std::mutex mutex;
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

void TestDisk::cut_power(const std::function<void()>& stop) {
  fail_syncs(true);
  stop();
  for (const auto& [name, size] : std::exchange(files_->synced_bytes, {})) {
    if (std::filesystem::exists(name)) std::filesystem::resize_file(name, size);
  }
  fail_syncs(false);
}

}  // namespace nixie::store
