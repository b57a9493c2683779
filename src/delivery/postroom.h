#pragma once

#include <memory>
#include <string>

#include "shard/caller.h"

namespace nixie::delivery {

class Postroom {
 public:
  struct Settings {
    shard::Shards shards;
    std::string base_url;  // at which people and webhooks reach the server
    std::string smtp_url;  // empty if there is no e-mail
    std::string mail_from;
  };

  // Once the shards have loaded.
  [[nodiscard]] static Fallible<std::unique_ptr<Postroom>> start(Settings settings);

  // Before the shards stop polling: takes on no new work.
  void wind_down() {}

  // While the shards still run: blocks until nothing of its own is running or waiting for them.
  void stop() {}
};

}  // namespace nixie::delivery
