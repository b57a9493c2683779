// Runs one function's asynchronous events.
#include "functions/events.h"
#include "functions/registry.h"
#include "functions/workers/feeds.h"

namespace nixie::functions {
namespace {

// If the end cannot be stored the shard reloads, which makes the event due again.
Detached run_event(Floor& floor, FunctionPointer function, Event event, std::shared_ptr<std::size_t> running) {
  const Counted alive(floor.coroutines);
  ++*running;
  auto invoked = floor.invoke({function, event.version, event.qualifier, event.request_id, std::string(event.payload)});
  const Completion completion = co_await invoked;

  shard::Caller caller = floor.caller();
  auto finished = caller.on_owner(function->name, [&](queue::Catalog& catalog, queue::Turn& turn) -> shard::Step {
    queue::Queue* events = catalog.find(function->id);
    if (events == nullptr) return {};
    NIXIE_TRY(finish_event(*catalog.annex<Registry>().find(function->name), *events, event, completion, turn));
    return {};
  });
  (void)co_await finished;
  --*running;
  floor.progress.ring();
}

}  // namespace

Detached feed_events(Floor& floor, queue::QueueName name, queue::QueueId id) {
  const std::string key = std::to_string(std::to_underlying(id));
  if (!floor.fed.insert(key).second) co_return;
  const Counted alive(floor.coroutines);
  const auto running = std::make_shared<std::size_t>(0);
  shard::Caller caller = floor.caller();

  for (bool gone = false; !gone && !*floor.stopping;) {
    const std::uint64_t rings = floor.progress.rings();
    const std::size_t admitted = floor.fleet.admitted(id);
    std::size_t most = floor.room(*running, Floor::usual_concurrency);
    FunctionPointer function;
    Handout handout{.throttled = most == 0};
    aws::Result<> stored;
    if (most > 0) {
      auto taken = caller.on_owner(name, [&](queue::Catalog& catalog, queue::Turn& turn) -> shard::Step {
        queue::Queue* events = catalog.find(id);
        gone = events == nullptr;
        if (gone) return {};
        function = catalog.annex<Registry>().find(name);
        auto found = take_events(*function, *events, most, admitted, turn);
        NIXIE_TRY(found);
        handout = std::move(*found);
        if (!handout.idle || handout.throttled) return {};
        most = 1;  // the room may be gone by the time that the poll wakes
        return shard::Next{.poll_for = Floor::poll_time, .queue = id};
      });
      stored = co_await taken;
      gone |= !stored && stored.error().code == aws::Code::not_owner;
    }
    if (stored) {
      for (Event& event : handout.events) run_event(floor, function, std::move(event), running);
    }
    if (gone || *floor.stopping || (stored && (!handout.throttled || rings != floor.progress.rings()))) continue;
    auto later = (stored ? floor.progress : floor.tick).wait();
    co_await later;
  }
  floor.fed.erase(key);
  ++floor.changes;  // its shard may have come back already
}

}  // namespace nixie::functions
