#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/result.h"

namespace nixie::store {

// The folder of an embedded server: of a format that this release reads, and locked against
// other servers for as long as this object lives.
class DataFolder {
 public:
  struct Space {
    std::uint64_t capacity = 0;
    std::uint64_t available = 0;
  };

  // Makes the folder if it is missing. Refuses one that holds other files.
  [[nodiscard]] static Fallible<std::unique_ptr<DataFolder>> open(const std::string& path);

  DataFolder(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;
  ~DataFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

  // True until `mark_format`, which the store calls once it has made its own files.
  [[nodiscard]] bool is_new() const { return is_new_; }
  [[nodiscard]] Fallible<> mark_format();

  // Of its file system, in bytes. Thread-safe.
  [[nodiscard]] Space space() const;

 private:
  [[nodiscard]] Fallible<> check_format();

  std::string path_;
  int descriptor_;
  bool is_new_ = false;
};

}  // namespace nixie::store
