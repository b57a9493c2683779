#include "shard/caller.h"

#include "shard/shard.h"

namespace nixie::shard {
namespace {

struct Submission : std::suspend_always {
  Submission(Caller& from, Shard& to, Caller::CatalogWork work) : caller(from), shard(to) {
    job->run = std::move(work);
    job->abandoned = caller.abandoned;
  }

  void await_suspend(std::coroutine_handle<> coroutine) {
    caller.off_loop = false;
    job->done = [this, coroutine](aws::Result<> outcome) {
      result = std::move(outcome);
      caller.loop.post(coroutine);
    };
    shard.submit(std::move(job));
  }

  aws::Result<> await_resume() {
    if (!result && result.error().code == aws::Code::not_owner) caller.elsewhere = &shard;
    return std::move(result);
  }

  Caller& caller;
  Shard& shard;
  JobPointer job = std::make_unique<Job>();
  aws::Result<> result;
};

}  // namespace

Shard& Caller::owner_of(const queue::QueueName& name) const {
  return *shards[shard_of(name, shards.size())];
}

Reply<> Caller::on_shard(Shard& shard, CatalogWork work) {
  Submission submission(*this, shard, std::move(work));
  co_return co_await submission;
}

Reply<> Caller::on_owner(const queue::QueueName& name, CatalogWork work) {
  return on_shard(owner_of(name), std::move(work));
}

}  // namespace nixie::shard
