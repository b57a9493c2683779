#pragma once

#include <memory>
#include <string>

#include "functions/workers/invocation.h"
#include "functions/workers/launch.h"
#include "shard/caller.h"
#include "store/store.h"

namespace nixie::functions {

// The way into this folder, which holds all that has a process, a socket or a clock. The folder above is pure.
// It runs callers' invocations, every function's events and every trigger, on a thread of its own. Thread-safe.
class Runner {
 public:
  struct Settings {
    shard::Shards shards;
    store::Store& store;
    bool enabled = false;  // whether the operator lets uploaded code run
    Doorway doorway;
    std::string data_folder;  // empty if there is none
  };

  // Once the shards have loaded.
  [[nodiscard]] static Fallible<std::unique_ptr<Runner>> start(Settings settings);

  explicit Runner(Settings settings);
  ~Runner();

  // Fails, saying how to, unless the operator lets uploaded code run.
  [[nodiscard]] aws::Result<> check_enabled() const;

  // For a caller who waits: it must be enabled. Resumes on `home`. Fails if the function is throttled.
  [[nodiscard]] shard::Reply<Completion> invoke(Invocation invocation, Executor& home);

  // For a call with `invocation_question`: see workers/remote.h.
  [[nodiscard]] shard::Reply<std::string> answer_peer(shard::Caller& peer, std::string request);

  // After any attempt to change a function or a trigger. No message is received by the old settings once it returns.
  void note_change();

  // Blocks.
  [[nodiscard]] Fallible<std::string> read_zip(const Function& function, const Code& code) const;

  // Before the shards stop polling: takes on no new work.
  void wind_down();

  // While the shards still run: blocks until nothing of its own is running or waiting for them.
  void stop();

 private:
  struct Works;

  Settings settings_;
  std::unique_ptr<Works> works_;  // null unless it is enabled
};

}  // namespace nixie::functions
