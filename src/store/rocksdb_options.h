#pragma once

#include <cstdint>
#include <vector>

#include <rocksdb/db.h>

namespace nixie::store {

struct RocksDbOptions {
  rocksdb::DBOptions database;
  std::vector<rocksdb::ColumnFamilyDescriptor> families;  // in the order of Family
  std::uint64_t journal_bytes = 0;  // of each of its two files, which bounds the time of a restart
};

// Sized so that flushes and compactions fit into `reserve_bytes` of free space.
[[nodiscard]] RocksDbOptions rocksdb_options(std::uint64_t reserve_bytes);

}  // namespace nixie::store
