#pragma once

#include <memory>

#include "store/data_folder.h"
#include "store/store.h"

namespace rocksdb {
class Env;
}

namespace nixie::store {

// For tests, which stand in for the file system, and shrink the buffers and files that follow the reserve.
struct RocksDbSettings {
  rocksdb::Env* env = nullptr;
  std::uint64_t most_reserved_bytes = 512 << 20;
};

// The embedded store, in the folder's "rocksdb".
[[nodiscard]] Fallible<std::unique_ptr<Store>> open_rocksdb_store(std::unique_ptr<DataFolder> folder,
                                                                  const RocksDbSettings& settings = {});

}  // namespace nixie::store
