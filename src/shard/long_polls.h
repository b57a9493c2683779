#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/agenda.h"
#include "shard/job.h"

namespace nixie::shard {

// Receives that wait for a message, in a line for each queue.
class LongPolls {
 public:
  void park(JobPointer job);

  [[nodiscard]] bool waiting_on(queue::QueueId queue) const;

  // The poll that has waited longest on a queue; null if there is none. `put_back` returns it to its place.
  [[nodiscard]] JobPointer take_first(queue::QueueId queue);
  void put_back(JobPointer job);

  // The polls whose time is up by `now`, and, about once a second, those whose caller has gone.
  [[nodiscard]] std::vector<JobPointer> take_ended(Timestamp now);
  [[nodiscard]] Timestamp next_end() const;

 private:
  using Place = std::pair<queue::QueueId, std::uint64_t>;

  void insert(std::uint64_t turn, JobPointer job);
  JobPointer take(Place place);

  std::map<Place, JobPointer> polls_;
  Agenda<Place> deadlines_;
  std::uint64_t turns_ = 0;
  Timestamp next_sweep_;
};

}  // namespace nixie::shard
