#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "functions/function.h"
#include "functions/workers/launch.h"
#include "shard/caller.h"
#include "store/store.h"

namespace nixie::functions {

// The folder in which workers run: the bootstraps, and for each version in use its code and a scratch folder.
// All of it can be made again from the store. It has a thread of its own for the disk.
class Workshop {
 public:
  // With no `data_folder` it works under the system's temporary folder.
  Workshop(store::Store& store, std::size_t shards, std::filesystem::path data_folder, Doorway doorway);
  ~Workshop();

  // Unpacks a version's code. `done` is called on the workshop's thread, with the command that starts a worker.
  void prepare(FunctionPointer function, VersionPointer version, std::move_only_function<void(Fallible<Command>)> done);

  // When a version has no more workers.
  void discard(const std::string& revision);

 private:
  void open();
  [[nodiscard]] Fallible<Command> unpack(const Function& function, const Version& version);

  store::Store& store_;
  std::size_t shards_;
  std::filesystem::path data_folder_;
  Doorway doorway_;
  std::filesystem::path root_;  // empty until it is first needed
  int root_lock_ = -1;
  http::EventLoop thread_{"nixie-unzip", http::EventLoop::Priority::background};
};

// Blocks. Fails if the code has been replaced or deleted meanwhile.
[[nodiscard]] Fallible<std::string> read_code(store::Store& store, std::size_t shards, const Function& function,
                                              const Code& code);

}  // namespace nixie::functions
