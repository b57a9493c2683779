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

  enum class Standing { away, here, resigning };

  // For a shard that is away. `started`, if given, is called on the shard's thread, and a failed load is not repeated.
  void start(std::move_only_function<void(Fallible<>)> started);

  // Takes no more jobs, and is away once it has answered those that it has, or has failed them after `patience`.
  void resign(Duration patience);

  [[nodiscard]] Standing standing() const { return standing_; }

  // Jobs wait while the shard is loading. They fail while the store is out of reach, and with not_owner unless it is
  // here.
  void submit(JobPointer job);

  // For a server that is stopping: long polls are answered at once.
  void stop_polling();

  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] bool healthy() const { return healthy_; }

 private:
  void load();
  void recover(const Failure& failure);
  void refuse(Job& job) const;

  Environment environment_;
  SteadyTime time_;
  std::move_only_function<void(Fallible<>)> started_;
  std::shared_ptr<Tenure> tenure_;
  std::vector<JobPointer> waiting_;
  std::atomic<Standing> standing_ = Standing::away;
  std::atomic<std::uint64_t> term_ = 0;  // a load of an earlier one is dropped
  std::atomic<bool> healthy_ = true;
  bool polling_ = true;
  bool winding_up_ = false;
};

// The shard that owns a queue, among `count`.
[[nodiscard]] store::ShardId shard_of(const queue::QueueName& name, std::size_t count);

}  // namespace nixie::shard
