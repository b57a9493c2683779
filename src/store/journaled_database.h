#pragma once

#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/changes.h"
#include "store/journal.h"
#include "store/rocksdb_options.h"

namespace nixie::store {

// An open RocksDB database whose writes are made durable by a Journal.
//
// Under the empty key, each column family has a bookmark: the first entry that its tables may lack. Opening applies the
// entries from the earlier of the two. A batch only puts and erases, so applying it again does no harm.
class JournaledDatabase {
 public:
  JournaledDatabase(RocksDbOptions options, const std::string& folder);
  ~JournaledDatabase();

  // A new one may be what a first start left when it was cut short.
  [[nodiscard]] rocksdb::Status open(bool is_new);

  // One at a time. After a failure, this object is good only for reading.
  [[nodiscard]] rocksdb::Status write(rocksdb::WriteBatch& batch);

  // Moves all that was written into tables, so that the next start has nothing to apply.
  [[nodiscard]] rocksdb::Status checkpoint();

  // For reading and compacting.
  [[nodiscard]] rocksdb::DB& tables() const { return *database_; }
  [[nodiscard]] rocksdb::ColumnFamilyHandle* handle_of(Family family) const {
    return handles_.at(std::to_underlying(family));
  }

 private:
  [[nodiscard]] rocksdb::Status read_bookmark(Journal::Bookmark& earliest) const;
  [[nodiscard]] rocksdb::Status apply(rocksdb::WriteBatch& batch);
  [[nodiscard]] rocksdb::Status start_checkpoint();
  [[nodiscard]] rocksdb::Status await_checkpoint();

  RocksDbOptions options_;
  std::string folder_;
  Journal journal_;
  std::unique_ptr<rocksdb::DB> database_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
  std::future<rocksdb::Status> checkpoint_;
};

}  // namespace nixie::store
