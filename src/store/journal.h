#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <rocksdb/env.h>

namespace nixie::store {

// Numbered entries in two files, which are overwritten in turn. It stands in for RocksDB's own log, whose files grow:
// syncing new blocks costs twice the time of syncing old ones, and from 3 to 9 times the CPU.
class Journal {
 public:
  // Entries are known by a secret salt, so that no message can pass for one.
  struct Bookmark {
    std::uint64_t salt = 0;
    std::uint64_t number = 0;
  };

  Journal(rocksdb::Env& env, const std::string& folder, std::uint64_t file_bytes);

  // Makes the files empty.
  [[nodiscard]] rocksdb::Status create();

  // Visits the entries from `first` on. The last may be torn, and is then left out; any other fault is an error.
  // The next append may overwrite any of them.
  using Visit = std::function<rocksdb::Status(std::string entry)>;
  [[nodiscard]] rocksdb::Status open(Bookmark first, const Visit& visit);

  // Succeeds once the entry would survive a power cut. After a failure, the journal must be opened again.
  [[nodiscard]] rocksdb::Status append(std::string_view entry);

  // Gives up the entries from before the previous switch.
  [[nodiscard]] rocksdb::Status switch_file();

  [[nodiscard]] bool file_is_full() const { return offset_ >= file_bytes_; }
  [[nodiscard]] Bookmark next() const { return next_; }

 private:
  struct File {
    std::string path;
    std::unique_ptr<rocksdb::RandomRWFile> blocks;
    std::uint64_t size = 0;
  };

  struct Found {
    const File* file;
    std::uint64_t offset;
    std::uint64_t size;
    std::uint64_t checksum;
  };

  [[nodiscard]] rocksdb::Status find_entries(const File& file, std::map<std::uint64_t, Found>& found) const;

  rocksdb::Env& env_;
  std::uint64_t file_bytes_;
  std::array<File, 2> files_;
  std::size_t current_ = 0;
  std::uint64_t offset_ = 0;
  Bookmark next_;
  std::string piece_;
};

}  // namespace nixie::store
