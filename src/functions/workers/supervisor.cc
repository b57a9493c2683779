// Keeps the feeds and the fleet in step with the registries, which change under them and move between machines.
#include "functions/registry.h"
#include "functions/workers/feeds.h"
#include "shard/ask.h"

namespace nixie::functions {
namespace {

using Counts = std::map<Measure, queue::Tally>;

struct Generation {
  std::uint64_t number = 0;
  shard::Next next{.ungated = true};
};

queue::Outcome<Generation> generation_of(queue::Catalog& catalog, queue::Turn& /*turn*/) {
  return Generation{catalog.annex<Registry>().generation()};
}

queue::Outcome<std::set<std::string>> revisions_of(queue::Catalog& catalog, queue::Turn& /*turn*/) {
  std::set<std::string> revisions;
  catalog.annex<Registry>().for_each("", [&](const FunctionPointer& function) {
    for (const auto& [number, version] : function->versions) revisions.insert(version->revision);
    return true;
  });
  return revisions;
}

queue::Outcome<bool> add_counts(queue::Catalog& catalog, queue::Turn& /*turn*/, const queue::QueueName& function,
                                const Counts& counts) {
  if (!catalog.annex<Registry>().find(function)) return false;
  for (const auto& [measure, tally] : counts) catalog.commons().meters.of(function).note(measure, tally);
  return true;
}

// Zero for a shard that is out of reach.
Task<std::vector<std::uint64_t>> read_generations(Floor& floor) {
  std::vector<std::uint64_t> generations;
  shard::Caller caller = floor.caller();
  for (const auto& shard : floor.shards) {
    auto asked = shard::ask<generation_of>(caller, *shard);
    const aws::Result<Generation> generation = co_await asked;
    generations.push_back(generation ? generation->number : 0);
  }
  co_return generations;
}

shard::Reply<> start_feeds(Floor& floor, shard::Shard& shard) {
  std::vector<FunctionPointer> functions;
  std::vector<std::pair<queue::QueueName, std::string>> triggers;
  shard::Caller caller = floor.caller();
  auto listed = caller.on_shard(shard, [&](queue::Catalog& catalog, queue::Turn&) {
    const Registry& registry = catalog.annex<Registry>();
    registry.for_each("", [&](const FunctionPointer& function) {
      functions.push_back(function);
      return true;
    });
    for (const auto& [uuid, trigger] : registry.triggers()) triggers.emplace_back(trigger.queue(), uuid);
    return shard::Step();
  });
  const aws::Result<> result = co_await listed;
  if (!result) co_return result.error().code == aws::Code::not_owner ? aws::Result<>() : result;
  for (const FunctionPointer& function : functions) feed_events(floor, function->name, function->id);
  for (const auto& [source, uuid] : triggers) feed_trigger(floor, source, uuid);
  co_return {};
}

// False if some shard has yet to be seen to.
Task<bool> catch_up(Floor& floor) {
  bool complete = true;
  for (const auto& shard : floor.shards) {
    auto started = start_feeds(floor, *shard);
    const aws::Result<> result = co_await started;
    complete &= result.has_value();
  }
  shard::Caller caller = floor.caller();
  auto asked = shard::ask_every_shard<revisions_of>(caller);
  auto by_shard = co_await asked;
  if (!by_shard) co_return false;
  std::set<std::string> revisions;
  for (std::set<std::string>& some : *by_shard) revisions.merge(some);
  floor.fleet.keep_only(revisions);
  co_return complete;
}

Detached send_counts(Floor& floor, queue::QueueName function, Counts counts) {
  const Counted alive(floor.coroutines);
  shard::Caller caller = floor.caller();
  auto sent = shard::ask_owner<add_counts>(caller, function, function, counts);
  (void)co_await sent;
}

void send_all_counts(Floor& floor) {
  for (const auto& [function, counters] : floor.counts_to_send) {
    if (Counts counts = counters->take(); !counts.empty()) send_counts(floor, function, std::move(counts));
  }
  std::erase_if(floor.counts_to_send, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace

Detached supervise(Floor& floor) {
  const Counted alive(floor.coroutines);
  std::vector<std::uint64_t> generations;
  std::optional<std::uint64_t> seen;
  while (!*floor.stopping) {
    const std::uint64_t rings = floor.tick.rings();
    send_all_counts(floor);
    auto read = read_generations(floor);
    const std::vector<std::uint64_t> current = co_await read;
    if (std::exchange(generations, current) != current) ++floor.changes;
    if (const std::uint64_t changes = floor.changes; seen != changes) {
      auto caught_up = catch_up(floor);
      const bool complete = co_await caught_up;
      if (complete) seen = changes;
    }
    if (*floor.stopping || rings != floor.tick.rings()) continue;
    auto tick = floor.tick.wait();
    co_await tick;
  }
}

}  // namespace nixie::functions
