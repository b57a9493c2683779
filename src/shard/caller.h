#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>

#include "base/task.h"
#include "queue/ids.h"
#include "shard/job.h"

namespace nixie::shard {

class Shard;

using Shards = std::span<const std::unique_ptr<Shard>>;

template <class T = void>
using Reply = Task<aws::Result<T>>;

using Step = queue::Outcome<Next>;

// How a coroutine has work done on shards. The work runs on the shard's thread while the coroutine is suspended, so
// it may use the coroutine's variables. It may run more than once, and each `Reply` comes after a commit.
struct Caller {
  using CatalogWork = std::function<Step(queue::Catalog&, queue::Turn&)>;

  Shards shards;
  Executor& loop;                                      // on which the coroutine resumes
  std::shared_ptr<const std::atomic<bool>> abandoned;  // see Job::abandoned
  const Shard* elsewhere = nullptr;                    // the last that answered not_owner
  bool off_loop = false;                               // the coroutine has moved to another executor

  [[nodiscard]] Shard& owner_of(const queue::QueueName& name) const;

  // These fail with not_owner, having done nothing, if the shard is another machine's. A request that ends in that
  // error is sent on to that machine, so use them for its own resource only, and shard/ask.h for any other.
  Reply<> on_shard(Shard& shard, CatalogWork work);
  Reply<> on_owner(const queue::QueueName& name, CatalogWork work);
};

}  // namespace nixie::shard
