#include "functions/workers/runner.h"

#include <future>
#include <thread>

#include "functions/workers/feeds.h"
#include "functions/workers/remote.h"
#include "shard/shard.h"

namespace nixie::functions {
namespace {

constexpr std::size_t max_admitted = 1000;

constexpr Duration rest_between_changes{100};

// For the invocations that are running when the server stops. Those that take longer run again after the next start.
constexpr std::chrono::seconds time_to_finish{2};

}  // namespace

struct Runner::Works {
  explicit Works(const Settings& settings)
      : workshop(settings.store, settings.shards.size(), settings.data_folder, settings.doorway),
        floor{settings.shards, *loop, fleet} {
    loop->post([this] {
      supervise(floor);
      keep_time();
    });
  }
  ~Works() { loop->stop(); }

  void ring() {
    floor.tick.ring();
    floor.progress.ring();
  }

  // Each ring has every function and trigger looked at, so a burst of changes shares a few.
  void ring_for_change() {
    if (std::exchange(change_waiting, true)) return;
    const auto rest = std::chrono::ceil<Duration>(rang_at + rest_between_changes - std::chrono::steady_clock::now());
    change_timer->set(std::max(rest, Duration()), [this] {
      change_waiting = false;
      rang_at = std::chrono::steady_clock::now();
      ring();
    });
  }

  void keep_time() {
    fleet.sweep();
    ring();
    timer->set(std::chrono::seconds(1), [this] { keep_time(); });
  }

  // From another thread.
  bool is_quiet() {
    std::promise<bool> quiet;
    auto answer = quiet.get_future();
    loop->post([this, quiet = std::move(quiet)]() mutable { quiet.set_value(floor.coroutines == 0); });
    return answer.get();
  }

  std::unique_ptr<http::EventLoop> loop = std::make_unique<http::EventLoop>("nixie-functions");
  Workshop workshop;
  Fleet fleet{loop, workshop, {}};
  Floor floor;
  std::unique_ptr<Timer> timer = loop->make_timer();
  std::unique_ptr<Timer> change_timer = loop->make_timer();
  std::chrono::steady_clock::time_point rang_at;
  bool change_waiting = false;
};

Fallible<std::unique_ptr<Runner>> Runner::start(Settings settings) {
  return std::make_unique<Runner>(std::move(settings));
}

Runner::Runner(Settings settings) : settings_(std::move(settings)) {
  if (settings_.enabled) works_ = std::make_unique<Works>(settings_);
}

Runner::~Runner() = default;

aws::Result<> Runner::check_enabled() const {
  if (works_) return {};
  return aws::error(aws::Code::access_denied,
                    "This server does not run uploaded code. To allow it, start nixie with --functions. Functions then "
                    "run as the server's user, with no sandbox.");
}

shard::Reply<Completion> Runner::invoke(Invocation invocation, Executor& home) {
  ResumeOn there(*works_->loop);
  co_await there;
  Floor& floor = works_->floor;
  const FunctionPointer function = invocation.function;
  const auto reserved = function->reserved_concurrency;
  aws::Result<Completion> result;
  if (floor.fleet.admitted() >= max_admitted ||
      (reserved && std::cmp_greater_equal(floor.fleet.admitted(function->id), *reserved))) {
    function->counters->note(Measure::throttles);
    result = aws::error(aws::Code::lambda_too_many_requests, "Rate Exceeded.");
  } else {
    const Counted alive(floor.coroutines);
    auto invoked = floor.invoke(std::move(invocation));
    result = co_await invoked;
    floor.progress.ring();
  }
  ResumeOn back(home);
  co_await back;
  co_return result;
}

shard::Reply<std::string> Runner::answer_peer(shard::Caller& peer, std::string request) {
  NIXIE_CO_TRY(check_enabled());
  auto invoked = invoke_for_peer(works_->floor, peer, std::move(request));
  co_return co_await invoked;
}

void Runner::note_change() {
  if (!works_) return;
  ++works_->floor.changes;
  works_->loop->post([this] { works_->ring_for_change(); });
}

Fallible<std::string> Runner::read_zip(const Function& function, const Code& code) const {
  return read_code(settings_.store, settings_.shards.size(), function, code);
}

void Runner::wind_down() {
  if (!works_) return;
  *works_->floor.stopping = true;
  works_->loop->post([this] { works_->ring(); });
}

void Runner::stop() {
  if (!works_) return;
  wind_down();
  for (const auto& shard : settings_.shards) shard->stop_polling();
  const auto deadline = std::chrono::steady_clock::now() + time_to_finish;
  while (!works_->is_quiet()) {
    if (std::chrono::steady_clock::now() >= deadline)
      works_->loop->post([this] { works_->fleet.interrupt("the server is stopping"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  works_->loop->stop();
}

}  // namespace nixie::functions
