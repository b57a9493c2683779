#include "shard/reads.h"

#include <stdexcept>

#include "queue/queue.h"

namespace nixie::shard {
namespace {

constexpr std::size_t records_per_scan = 4096;

void scan_all(const Environment& environment, KeyRange range, const std::function<void(const Record&)>& visit) {
  while (true) {
    const auto records = environment.store.scan(environment.id, range, records_per_scan);
    if (!records) throw std::runtime_error(records.error().message);
    for (const Record& record : *records) visit(record);
    if (records->size() < records_per_scan) return;
    range.first = records->back().key + '\0';
  }
}

std::unexpected<Failure> damaged(const DamagedRecord& damage) {
  return failure("the stored data is damaged: {}", damage.what());
}

}  // namespace

Fallible<Loaded> acquire_and_load(const Environment& environment) {
  const auto epoch = environment.store.acquire(environment.id);
  if (!epoch) return std::unexpected(epoch.error());
  auto catalog = std::make_unique<queue::Catalog>(environment.limits);
  environment.furnish(*catalog);
  try {
    catalog->load([&](const KeyRange& range, const auto& visit) { scan_all(environment, range, visit); });
  } catch (const DamagedRecord& damage) {
    return damaged(damage);
  } catch (const std::runtime_error& error) {
    return failure("{}", error.what());
  }
  return Loaded{*epoch, std::move(catalog)};
}

Fallible<Supply> fetch(const Environment& environment, const queue::Need& need) {
  if (need.chore) need.chore();
  if (need.segment) {
    auto states =
        environment.store.scan(environment.id, queue::chunk_states_of(need.queue, *need.segment), queue::segment_span);
    NIXIE_TRY(states);
    return Supply{.chunk_states = std::move(*states)};
  }
  if (need.chunks.empty()) return {};
  std::vector<Key> keys;
  keys.reserve(need.chunks.size());
  for (const auto chunk : need.chunks) keys.push_back(key_of(queue::RecordType::chunk_bodies, need.queue, chunk));
  auto bodies = environment.store.get(environment.id, keys);
  NIXIE_TRY(bodies);
  return Supply{.bodies = std::move(*bodies)};
}

Fallible<> hand_over(const Supply& supply, const queue::Need& need, queue::Queue& queue) {
  try {
    if (need.segment) queue.backlog.supply_segment(*need.segment, supply.chunk_states);
    for (std::size_t i = 0; i < need.chunks.size(); ++i) queue.backlog.supply_bodies(need.chunks[i], supply.bodies[i]);
  } catch (const DamagedRecord& damage) {
    return damaged(damage);
  }
  return {};
}

}  // namespace nixie::shard
