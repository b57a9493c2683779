#pragma once

#include <memory>
#include <string>

#include "base/executor.h"

namespace boost::asio {
class io_context;
}

namespace nixie::http {

// A thread that runs posted actions, timers and sockets.
class EventLoop final : public Executor {
 public:
  // A serving loop is urgent, and also stays awake between requests that follow each other closely.
  enum class Priority { serving, urgent, normal, background };

  explicit EventLoop(const std::string& thread_name, Priority priority = Priority::normal);
  ~EventLoop() override;

  void post(Action action) override;

  // Runs `action` once no socket or other action is ready, or after a millisecond without such a lull. Only from the
  // loop's own thread.
  void at_next_lull(Action action);

  // The timer must be destroyed after `stop`, and before the loop.
  [[nodiscard]] std::unique_ptr<Timer> make_timer();

  // Waits for the action that is running, and runs no more.
  void stop();

  [[nodiscard]] boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::http
