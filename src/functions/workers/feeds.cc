#include "functions/workers/feeds.h"

namespace nixie::functions {
namespace {

struct FleetRun : std::suspend_always {
  FleetRun(Fleet& runner, Invocation& what) : fleet(runner), invocation(what) {}

  void await_suspend(std::coroutine_handle<> coroutine) {
    invocation.done = [this, coroutine](Completion result) {
      completion = std::move(result);
      coroutine.resume();
    };
    fleet.run(std::move(invocation));
  }
  Completion await_resume() { return std::move(completion); }

  Fleet& fleet;
  Invocation& invocation;
  Completion completion;
};

}  // namespace

void Bell::ring() {
  ++rings_;
  for (const std::coroutine_handle<> coroutine : std::exchange(waiting_, {})) coroutine.resume();
}

std::size_t Floor::room(std::size_t running, std::size_t most) const {
  const std::size_t shared = most_in_background - std::min(most_in_background, fleet.admitted());
  return std::min(most - std::min(most, running), std::max<std::size_t>(shared, running == 0 ? 1 : 0));
}

Task<Completion> Floor::invoke(Invocation invocation) {
  if (*stopping) co_return Completion{.payload = "the server is stopping"};
  FleetRun run(fleet, invocation);
  Completion completion = co_await run;
  if (*stopping && completion.kind == Completion::Kind::function_error)
    completion = {.payload = "the server is stopping"};
  co_return completion;
}

}  // namespace nixie::functions
