#pragma once

#include <memory>

#include "store/data_folder.h"
#include "store/store.h"

namespace rocksdb {
class Env;
}

namespace nixie::store {

// The embedded store, in the folder's "rocksdb". Tests pass an `env` to stand in for the file system.
[[nodiscard]] Fallible<std::unique_ptr<Store>> open_rocksdb_store(std::unique_ptr<DataFolder> folder,
                                                                  rocksdb::Env* env = nullptr);

}  // namespace nixie::store
