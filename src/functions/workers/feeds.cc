#include "functions/workers/feeds.h"

#include "functions/registry.h"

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

shard::Reply<> start_feeds(Floor& floor) {
  std::vector<FunctionPointer> functions;
  std::vector<std::pair<queue::QueueName, std::string>> triggers;
  shard::Caller caller = floor.caller();
  auto listed = caller.on_every_shard([&](queue::Catalog& catalog, queue::Turn&) {
    const Registry& registry = catalog.annex<Registry>();
    registry.for_each("", [&](const FunctionPointer& function) { return functions.push_back(function), true; });
    for (const auto& [uuid, trigger] : registry.triggers()) triggers.emplace_back(trigger.queue(), uuid);
    return shard::Step();
  });
  NIXIE_CO_TRY(co_await listed);
  std::set<std::string> revisions;
  for (const FunctionPointer& function : functions) {
    feed_events(floor, function->name, function->id);
    for (const auto& [number, version] : function->versions) revisions.insert(version->revision);
  }
  for (const auto& [source, uuid] : triggers) feed_trigger(floor, source, uuid);
  floor.fleet.keep_only(revisions);
  co_return {};
}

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

Detached supervise(Floor& floor) {
  const Tally alive(floor.coroutines);
  std::optional<std::uint64_t> seen;
  while (!*floor.stopping) {
    if (const std::uint64_t changes = floor.changes; seen != changes) {
      auto started = start_feeds(floor);
      const aws::Result<> result = co_await started;
      if (result) seen = changes;
      if (result || *floor.stopping) continue;
    }
    auto tick = floor.tick.wait();
    co_await tick;
  }
}

}  // namespace nixie::functions
