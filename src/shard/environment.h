#pragma once

#include <functional>

#include "aws/error.h"
#include "base/executor.h"
#include "base/task.h"
#include "queue/limits.h"
#include "queue/transfer.h"
#include "store/store.h"

namespace nixie::queue {
class Catalog;
}

namespace nixie::shard {

struct Caller;

// All that a shard knows of the world. The simulator supplies its own.
struct Environment {
  using Delivered = std::move_only_function<void(aws::Result<queue::Receipt>)>;

  store::ShardId id = 0;
  queue::Limits limits;
  store::Store& store;

  Executor& home;  // the shard's thread
  // From that thread: runs an action on it after the work that is ready, so that one commit takes all of that.
  std::function<void(Action)> at_next_lull = [&home = home](Action action) { home.post(std::move(action)); };
  Timer& timer;
  Executor& writer;  // for the store's blocking calls
  Executor& reader;

  std::function<Timestamp()> clock;
  std::function<void(std::string_view problem)> report;

  // Takes a shipment to the shard of its target. The answer may come on any thread.
  std::function<void(queue::Shipment, Delivered)> courier;

  // Takes a question of shard/ask.h to the machine that owns this shard. Needed only where there are several.
  std::function<Task<aws::Result<std::string>>(Caller& caller, std::uint64_t number, std::string arguments)> relay;

  // Adds the annexes to each new catalog.
  std::function<void(queue::Catalog&)> furnish = [](queue::Catalog&) {};

  // Told how long each commit took, on the writer.
  std::function<void(std::chrono::nanoseconds)> time_commit;
};

}  // namespace nixie::shard
