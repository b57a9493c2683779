#include "queue/counters.h"

namespace nixie::queue {

bool is_alarming(Measure measure) {
  using enum Measure;
  return measure == dead_letters_arrived || measure == expired || measure == notifications_failed ||
         measure == notifications_redriven || measure == notifications_failed_to_redrive ||
         measure == function_errors || measure == async_events_dropped || measure == dead_letter_errors ||
         measure == destination_delivery_failures;
}

void SharedCounters::note(Measure measure, double value) {
  const std::scoped_lock lock(mutex_);
  tallies_[measure].add(Tally::of(value));
}

std::map<Measure, Tally> SharedCounters::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(tallies_, {});
}

void Counters::note(Measure measure, const Tally& tally) {
  if (tally.empty()) return;
  auto found = std::ranges::find(readings, measure, &Reading::measure);
  if (found == readings.end()) found = readings.insert(found, {measure});
  found->total.add(tally);
  found->fresh.add(tally);
  touch();
  if (is_alarming(measure) && tally.sum > 0 && !std::exchange(alarming_, true)) meters_.alarming_.push_back(this);
}

Tally Counters::total(Measure measure) const {
  const auto found = std::ranges::find(readings, measure, &Reading::measure);
  return found == readings.end() ? Tally() : found->total;
}

Counters& Meters::of(const QueueName& resource) {
  return by_resource_.try_emplace(resource, resource, *this).first->second;
}

void Meters::forget(const QueueName& resource) {
  Counters& counters = of(resource);
  counters.deaths = {};
  counters.readings.clear();
  counters.forgotten = true;
  counters.touch();
  shared_.erase(resource);
}

std::shared_ptr<SharedCounters> Meters::share(const QueueName& resource) {
  auto& shared = shared_[resource];
  if (!shared) shared = std::make_shared<SharedCounters>();
  return shared;
}

void Meters::gather() {
  for (const auto& [resource, shared] : shared_) {
    for (const auto& [measure, tally] : shared->take()) of(resource).note(measure, tally);
  }
}

void Meters::begin_sweep() {
  unswept_.insert(unswept_.end(), touched_.begin(), touched_.end());
  touched_.clear();
}

bool Meters::sweep(std::size_t most, const std::function<bool(Counters&)>& keep) {
  for (; most > 0 && !unswept_.empty(); --most, unswept_.pop_back()) {
    Counters& counters = *unswept_.back();
    // It stays marked meanwhile, so that looking at its queue does not list it again.
    const bool kept = keep(counters);
    counters.touched_ = false;
    if (kept) continue;
    std::erase(alarming_, &counters);
    by_resource_.erase(by_resource_.find(counters.resource_));
  }
  return unswept_.empty();
}

std::vector<Counters*> Meters::take_alarming() {
  for (Counters* counters : alarming_) counters->alarming_ = false;
  return std::exchange(alarming_, {});
}

}  // namespace nixie::queue
