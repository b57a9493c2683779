#pragma once

#include <atomic>
#include <coroutine>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "functions/trigger.h"
#include "functions/workers/fleet.h"
#include "shard/caller.h"

// The coroutines that bring the fleet its background work: one for each function's events, and one for each trigger.
// They live on the workers' loop.
namespace nixie::functions {

// Coroutines wait for it, and then look again at whatever they were waiting for.
class Bell {
 public:
  struct Wait : std::suspend_always {
    void await_suspend(std::coroutine_handle<> coroutine) const { bell->waiting_.push_back(coroutine); }
    Bell* bell;
  };

  [[nodiscard]] Wait wait() { return {{}, this}; }
  [[nodiscard]] std::uint64_t rings() const { return rings_; }
  void ring();

 private:
  std::vector<std::coroutine_handle<>> waiting_;
  std::uint64_t rings_ = 0;
};

// What the feeds share.
struct Floor {
  static constexpr std::chrono::seconds poll_time{20};
  static constexpr std::size_t usual_concurrency = 16;   // of one feed
  static constexpr std::size_t most_in_background = 48;  // leaves workers for callers who are waiting

  shard::Shards shards;
  Executor& loop;
  Fleet& fleet;

  std::atomic<std::uint64_t> changes;  // to functions and triggers, so far
  std::shared_ptr<std::atomic<bool>> stopping = std::make_shared<std::atomic<bool>>(false);

  Bell tick;      // every second, after a change, and on stopping
  Bell progress;  // likewise, and whenever an invocation has ended

  std::set<std::string> fed;  // the ids of the functions and triggers that have a feed
  std::size_t coroutines = 0;

  // What triggers count for their functions, whose shards may be elsewhere. It is sent there each second.
  std::map<queue::QueueName, std::shared_ptr<queue::SharedCounters>> counts_to_send;

  [[nodiscard]] shard::Caller caller() const { return {shards, loop, stopping}; }

  // How many more invocations a feed may start when it has `running` of its `most`. Each may always have one.
  [[nodiscard]] std::size_t room(std::size_t running, std::size_t most) const;

  // A failure while the server is stopping counts as an interruption: the handler may have needed the server.
  [[nodiscard]] Task<Completion> invoke(Invocation invocation);
};

// Adds one to a count for as long as it lives.
class Counted {
 public:
  explicit Counted(std::size_t& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::size_t& count_;
};

// Until the server stops, sees that every function and trigger of this machine's shards has its feed, and that outdated
// workers go.
Detached supervise(Floor& floor);

// Each does nothing if the feed exists, and ends when its function or trigger is deleted or leaves this machine, or the
// server stops.
Detached feed_events(Floor& floor, queue::QueueName name, queue::QueueId id);
Detached feed_trigger(Floor& floor, queue::QueueName source, std::string uuid);

}  // namespace nixie::functions
