#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "functions/workers/ports.h"
#include "functions/workers/workshop.h"

namespace nixie::functions {

// Runs invocations on warm workers, and starts and stops workers as the load asks. Used only on the loop, and
// destroyed after that has stopped.
class Fleet {
 public:
  struct Limits {
    std::size_t workers = 64;  // a version that has none may start one beyond this, up to twice as many
    std::size_t starting = 4;  // of one version at once
    Duration patience{10};     // for a busy worker, before starting another: most are free again sooner
    Duration idle = std::chrono::minutes(5);
  };

  Fleet(const std::unique_ptr<http::EventLoop>& loop, Workshop& workshop, const Limits& limits);

  // It waits until there is a worker for it, and its function's reserved concurrency allows.
  void run(Invocation invocation);

  // Invocations that are waiting or running.
  [[nodiscard]] std::size_t admitted() const { return admitted_; }
  [[nodiscard]] std::size_t admitted(queue::QueueId function) const;

  // Workers of any other revision stop as soon as they have nothing to do.
  void keep_only(const std::set<std::string>& revisions);

  // About once a second: stops workers that have long been idle, or have too much memory.
  void sweep();

  // Interrupts all that is waiting or running.
  void interrupt(std::string_view why);

 private:
  struct Waiting {
    Invocation invocation;
    Worker::Clock::time_point since;
  };

  struct Load {
    std::size_t admitted = 0;
    std::size_t running = 0;
  };

  // The workers of one revision of one version.
  struct Pool {
    FunctionPointer function;
    VersionPointer version;
    std::optional<Command> command;  // once its code is unpacked
    std::deque<Waiting> line;
    std::vector<std::shared_ptr<Worker>> workers;
    Worker::Clock::time_point used_at;
    bool outdated = false;

    [[nodiscard]] std::size_t count(Worker::State state) const;
  };

  Pool& pool_for(const Invocation& invocation);
  void prepared(Pool& pool, Fallible<Command> command);
  void serve(Pool& pool);
  void serve_all();
  void grow(Pool& pool, std::size_t allowed);
  [[nodiscard]] bool make_room(const Pool& pool);
  void start_worker(Pool& pool);
  void complete(Invocation invocation, Completion completion);
  void complete_first(Pool& pool, Completion completion);
  void close_if_unused(Pool& pool);

  http::EventLoop& loop_;
  Workshop& workshop_;
  Limits limits_;
  Ports ports_;
  std::unique_ptr<Timer> growth_timer_;
  bool growth_due_ = false;

  std::map<std::string, Pool> pools_;     // by revision
  std::map<queue::QueueId, Load> loads_;  // of the functions that have any
  std::size_t admitted_ = 0;
  std::size_t workers_ = 0;
};

}  // namespace nixie::functions
