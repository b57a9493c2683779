#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shard/caller.h"

namespace nixie::delivery {

class Carrier;

// Delivers the letters of webhook and e-mail subscriptions. Mail has a carrier of its own, because the client blocks
// while a mail server thinks.
class Postroom {
 public:
  struct Settings {
    shard::Shards shards;
    std::string smtp_url;  // if it is empty, the letters of earlier e-mail subscriptions wait
    std::string mail_from;
  };

  Postroom();
  ~Postroom();

  // Once the shards have loaded.
  [[nodiscard]] static Fallible<std::unique_ptr<Postroom>> start(const Settings& settings);

  [[nodiscard]] bool sends_mail() const { return sends_mail_; }

  // Before the shards stop polling: takes on no new work.
  void wind_down();

  // While the shards still run: blocks until nothing of its own is running or waiting for them.
  void stop();

 private:
  std::vector<std::unique_ptr<Carrier>> carriers_;
  bool sends_mail_ = false;
};

}  // namespace nixie::delivery
