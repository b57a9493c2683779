#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "shard/environment.h"
#include "shard/job.h"
#include "shard/steady_time.h"

namespace nixie::shard {

class Tenure;

// The unit of ownership, commit and recovery. It loads its state from the store, and again after any failed commit.
// All calls are thread-safe. It must outlive the actions that its executors run.
class Shard {
 public:
  explicit Shard(Environment environment);
  ~Shard();

  // `started` is called on the shard's thread. If the first load fails, there is no other.
  void start(std::move_only_function<void(Fallible<>)> started);

  // Jobs wait while the shard is loading, and fail while the store is out of reach.
  void submit(JobPointer job);

  // The target's side of a transfer.
  void accept(queue::Shipment shipment, Environment::Delivered delivered);

  // For a server that is stopping: long polls are answered at once.
  void stop_polling();

  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] bool healthy() const { return healthy_; }

  // Only from a job's `run`.
  [[nodiscard]] SteadyTime& time() { return time_; }

 private:
  void load();
  void recover(const Failure& failure);

  Environment environment_;
  SteadyTime time_;
  std::move_only_function<void(Fallible<>)> started_;
  std::shared_ptr<Tenure> tenure_;
  std::vector<JobPointer> waiting_;
  std::atomic<bool> healthy_ = true;
  bool polling_ = true;
};

// The shard that owns a queue, among `count`.
[[nodiscard]] store::ShardId shard_of(const queue::QueueName& name, std::size_t count);

}  // namespace nixie::shard
