#pragma once

#include <memory>
#include <string>

#include "shard/caller.h"
#include "store/store.h"

namespace nixie::functions {

class Runner {
 public:
  struct Settings {
    shard::Shards shards;
    store::Store& store;
    bool enabled = false;     // whether the operator lets uploaded code run
    std::string server_url;   // at which workers reach the server
    std::string data_folder;  // empty if there is none
  };

  // Once the shards have loaded.
  [[nodiscard]] static Fallible<std::unique_ptr<Runner>> start(Settings settings);

  // Before the shards stop polling: takes on no new work.
  void wind_down() {}

  // While the shards still run: blocks until nothing of its own is running or waiting for them.
  void stop() {}
};

}  // namespace nixie::functions
