#include "http/event_loop.h"

#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace nixie::http {
namespace {

namespace asio = boost::asio;

using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds longest_wait_for_a_lull{1};
constexpr std::chrono::microseconds longest_spin{100};
constexpr std::chrono::microseconds longest_yield{500};
constexpr std::chrono::milliseconds rest_on_a_busy_core{250};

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

// Every thread gets its fair share of a core. On waking, an urgent one takes the core from the others, as its time
// slice is shorter (from Linux 6.12), and a background one never does.
void schedule_this_thread(EventLoop::Priority priority) {
  // The kernel's struct sched_attr, which glibc declares only from 2.41.
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_nanoseconds = 0;
    std::uint64_t unused[2]{};
  } attributes;
  if (priority == EventLoop::Priority::normal) return;
  if (priority == EventLoop::Priority::background) {
    attributes.policy = SCHED_BATCH;
    attributes.nice += 5;
  } else {
    attributes.slice_nanoseconds = 300'000;
  }
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::thread thread;
  std::vector<Action> for_a_lull;
  bool spins = false;
  bool last_wait_was_short = false;
  SteadyClock::time_point spin_again_at;

  void run() {
    while (!context.stopped()) {
      if (for_a_lull.empty()) {
        run_next();
        continue;
      }
      const auto deadline = SteadyClock::now() + longest_wait_for_a_lull;
      while (context.poll_one() > 0 && SteadyClock::now() < deadline) continue;
      for (Action& action : std::exchange(for_a_lull, {})) action();
    }
  }

  // Waking a core that has gone to sleep costs more than a request does. So while work keeps coming soon after the
  // last, the thread looks for it instead of sleeping.
  void run_next() {
    const auto began = SteadyClock::now();
    if (!last_wait_was_short || began < spin_again_at || !spin_from(began)) context.run_one();
    last_wait_was_short = spins && SteadyClock::now() < began + longest_spin;
  }

  // Whether it found work. Any other thread may have the core meanwhile. One that keeps it would delay every request,
  // where waking from sleep takes the core at once.
  bool spin_from(SteadyClock::time_point began) {
    while (context.poll_one() == 0) {
      const auto yielded = SteadyClock::now();
      if (yielded > began + longest_spin) return false;
      std::this_thread::yield();
      if (SteadyClock::now() > yielded + longest_yield) spin_again_at = yielded + rest_on_a_busy_core;
    }
    return true;
  }
};

EventLoop::EventLoop(const std::string& thread_name, Priority priority) : state_(std::make_unique<State>()) {
  state_->spins = priority == Priority::serving;
  state_->thread = std::thread([this, priority] {
    schedule_this_thread(priority);
    state_->run();
  });
  pthread_setname_np(state_->thread.native_handle(), thread_name.c_str());
}

EventLoop::~EventLoop() {
  stop();
}

void EventLoop::post(Action action) {
  asio::post(state_->context, std::move(action));
}

void EventLoop::at_next_lull(Action action) {
  state_->for_a_lull.push_back(std::move(action));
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
