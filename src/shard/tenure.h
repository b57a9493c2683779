#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/agenda.h"
#include "shard/gate.h"
#include "shard/job.h"
#include "shard/long_polls.h"
#include "shard/reads.h"
#include "shard/steady_time.h"

namespace nixie::shard {

// A shard under one epoch: its memory, and the jobs in progress. There is no undoing: when a commit fails, the
// tenure fails its jobs and ends, and answers that come for it later are dropped. Used only on the shard's thread.
//
// tenure.cc runs the cycle of commits and timers; tenure_jobs.cc takes a job from its first run to the gate.
class Tenure : public std::enable_shared_from_this<Tenure> {
 public:
  Tenure(const Environment& environment, SteadyTime& time, Loaded loaded, std::function<void(const Failure&)> on_end);

  void start(JobPointer job);

  // Answers the long polls, now and from now on.
  void stop_polling();

  // Ends once its jobs are answered, or at the first turn after `patience`. It must be given no more.
  void wind_up(Duration patience);

  // Asks for a turn of the cycle, after the work that is ready.
  void request_turn();

 private:
  // Jobs of one queue that need reads. Only the first is served, until it needs no more, so none can starve.
  using ReadLine = std::deque<JobPointer>;

  // An action that calls `body` only if this tenure has not ended by then.
  template <class Body>
  auto while_current(Body body) {
    return [self = weak_from_this(), body = std::move(body)](auto&&... arguments) mutable {
      if (const auto alive = self.lock()) body(std::forward<decltype(arguments)>(arguments)...);
    };
  }

  void turn();
  void tend(queue::QueueId id);
  void commit();
  void committed(const Fallible<>& result);
  void ship();
  void set_timer();
  void relieve_memory(std::optional<queue::QueueId> between_reads);
  void end(const Failure& failure);

  [[nodiscard]] queue::Outcome<Next> run(Job& job);
  void route(JobPointer job, queue::Outcome<Next> outcome);
  void reply(JobPointer job);
  [[nodiscard]] bool must_hold(const Job& job);
  [[nodiscard]] bool wants_to_poll(const Job& job);
  void release_held();
  void wake_polls(queue::QueueId id);
  void start_upkeep(queue::QueueId id);
  void read(queue::Need need);
  void supplied(const queue::Need& need, const Fallible<Supply>& supply);

  const Environment& environment_;
  SteadyTime& time_;
  store::Epoch epoch_;
  std::unique_ptr<queue::Catalog> catalog_;
  std::function<void(const Failure&)> on_end_;

  Gate gate_;
  LongPolls polls_;
  std::vector<JobPointer> held_;  // until their departures land
  std::map<queue::QueueId, ReadLine> read_lines_;

  Agenda<queue::QueueId> due_;          // upkeep, and messages waking for a long poll
  std::set<queue::QueueId> in_upkeep_;  // which is waiting for a read
  Agenda<queue::QueueId> resting_;      // get no upkeep and wake no polls for a while
  Agenda<queue::LaneKey> stalled_lanes_;

  Timestamp timer_set_for_ = never;
  Timestamp ends_by_ = never;
  bool turn_requested_ = false;
  bool polling_ = true;
};

}  // namespace nixie::shard
