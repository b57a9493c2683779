#include "http/event_loop.h"

#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <pthread.h>
#include <sched.h>

namespace nixie::http {
namespace {

namespace asio = boost::asio;

class LoopTimer final : public Timer {
 public:
  explicit LoopTimer(asio::io_context& context) : timer_(context) {}

  void set(Duration delay, Action action) override {
    timer_.expires_after(delay);
    timer_.async_wait([action = std::move(action)](boost::system::error_code cancelled) mutable {
      if (!cancelled) action();
    });
  }

 private:
  asio::steady_timer timer_;
};

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::thread thread;
};

EventLoop::EventLoop(const std::string& thread_name, Priority priority) : state_(std::make_unique<State>()) {
  state_->thread = std::thread([this] { state_->context.run(); });
  pthread_setname_np(state_->thread.native_handle(), thread_name.c_str());
  // A batch thread gets its fair share of a core, but does not take it from another thread on waking.
  const sched_param none{};
  if (priority == Priority::background) pthread_setschedparam(state_->thread.native_handle(), SCHED_BATCH, &none);
}

EventLoop::~EventLoop() {
  stop();
}

void EventLoop::post(Action action) {
  asio::post(state_->context, std::move(action));
}

std::unique_ptr<Timer> EventLoop::make_timer() {
  return std::make_unique<LoopTimer>(state_->context);
}

void EventLoop::stop() {
  state_->context.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

asio::io_context& EventLoop::context() {
  return state_->context;
}

}  // namespace nixie::http
