#include "shard/long_polls.h"

#include <algorithm>

namespace nixie::shard {

void LongPolls::park(JobPointer job) {
  insert(++turns_, std::move(job));
}

// Turn zero is free, because the poll that had it was the one taken.
void LongPolls::put_back(JobPointer job) {
  insert(0, std::move(job));
}

void LongPolls::insert(std::uint64_t turn, JobPointer job) {
  const Place place{job->next.queue, turn};
  deadlines_.set(place, job->poll_deadline);
  polls_.emplace(place, std::move(job));
}

JobPointer LongPolls::take(Place place) {
  deadlines_.set(place, never);
  return std::move(polls_.extract(place).mapped());
}

bool LongPolls::waiting_on(queue::QueueId queue) const {
  const auto first = polls_.lower_bound({queue, 0});
  return first != polls_.end() && first->first.first == queue;
}

JobPointer LongPolls::take_first(queue::QueueId queue) {
  return waiting_on(queue) ? take(polls_.lower_bound({queue, 0})->first) : nullptr;
}

std::vector<JobPointer> LongPolls::take_ended(Timestamp now) {
  std::vector<JobPointer> ended;
  while (const auto place = deadlines_.due(now)) ended.push_back(take(*place));
  if (polls_.empty()) next_sweep_ = {};
  if (polls_.empty() || now < next_sweep_) return ended;
  next_sweep_ = now + std::chrono::seconds(1);
  for (auto next = polls_.begin(); next != polls_.end();) {
    const auto& [place, job] = *next++;
    if (job->is_abandoned()) ended.push_back(take(place));
  }
  return ended;
}

Timestamp LongPolls::next_end() const {
  return polls_.empty() ? never : std::min(deadlines_.next(), next_sweep_);
}

}  // namespace nixie::shard
