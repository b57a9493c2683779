#pragma once

#include <memory>
#include <string>
#include <thread>

#include "base/file.h"
#include "store/store.h"

namespace nixie::store {

// A Unix socket in the data folder, on which a running server sends a backup to each who connects, one at a time.
// Only the folder's owner can reach it, and they can read the data anyway.
class BackupSocket {
 public:
  // The store must outlive it.
  [[nodiscard]] static Fallible<std::unique_ptr<BackupSocket>> listen(const std::string& folder, Store& store);

  // Fails if no server is running there.
  [[nodiscard]] static Fallible<File> connect(const std::string& folder);

  BackupSocket(File listener, std::string path, Store& store);
  ~BackupSocket();

 private:
  File listener_;
  std::string path_;
  std::jthread thread_;
};

}  // namespace nixie::store
