#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>

namespace rocksdb {
class Env;
}

namespace nixie::store {

// A temporary folder on a disk that can fail, and that knows how much of each file has been synced.
class TestDisk {
 public:
  TestDisk();
  ~TestDisk();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] rocksdb::Env* env() const { return env_.get(); }

  void fail_syncs(bool fail);
  [[nodiscard]] bool has_unsynced_overwrites() const;

  // From now on no sync counts. Calls `stop`, which must close every file, then drops what was not synced: all that was
  // appended, and most of the sectors that were overwritten.
  void cut_power(const std::function<void()>& stop);

 private:
  class Files;

  std::string path_;
  std::shared_ptr<Files> files_;
  std::unique_ptr<rocksdb::Env> env_;
  std::mt19937 random_{1};
};

}  // namespace nixie::store
