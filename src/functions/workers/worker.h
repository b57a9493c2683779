#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "functions/workers/invocation.h"
#include "functions/workers/output.h"
#include "functions/workers/process.h"
#include "http/exchange.h"

namespace nixie::functions {

// One process that runs one version of a function, and the server's side of its Runtime API. Used only on its loop.
class Worker : public std::enable_shared_from_this<Worker> {
 public:
  using Clock = std::chrono::steady_clock;

  enum class State : std::uint8_t {
    starting,
    idle,
    busy,
    finishing,  // it has answered, and has yet to ask for more
    dying,
  };

  struct Listener {
    std::function<void()> idle;
    std::function<void(Invocation, Completion)> finished;
    std::function<void(Completion)> failed_to_start;
    std::function<void(Worker&)> ended;  // the last call
  };

  Worker(http::EventLoop& loop, const Function& function, VersionPointer version, Listener listener);

  void start(Command command);

  // A request to its Runtime API.
  void handle(const http::Request& request, http::Respond respond);

  // It must be idle.
  void run(Invocation invocation);

  // What it is running is interrupted.
  void stop(std::string_view why);

  // Kills it if it has more memory than its function may.
  void check_memory();

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] Clock::time_point since() const { return since_; }  // it became idle or busy

 private:
  void on_next(http::Respond respond);
  [[nodiscard]] http::Response on_report(std::string_view path, const std::string& body);
  void on_ended(std::string_view how);
  void set_time_limit(std::chrono::seconds limit);
  void fail(std::string_view type, std::string_view message);
  void abort(Completion completion);
  void finish(Completion completion);

  http::EventLoop& loop_;
  VersionPointer version_;
  Listener listener_;
  Output output_;
  std::shared_ptr<Process> process_;
  std::unique_ptr<Timer> timer_;
  Clock::time_point deadline_;

  State state_ = State::starting;
  Clock::time_point since_ = Clock::now();
  http::Respond next_;  // while idle
  std::optional<Invocation> invocation_;
};

}  // namespace nixie::functions
