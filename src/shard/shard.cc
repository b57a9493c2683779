#include "shard/shard.h"

#include "base/digest.h"
#include "shard/tenure.h"

namespace nixie::shard {
namespace {

constexpr std::chrono::milliseconds reload_after{500};

}  // namespace

Shard::Shard(Environment environment) : environment_(std::move(environment)), time_(environment_.clock) {}

Shard::~Shard() = default;

void Shard::start(std::move_only_function<void(Fallible<>)> started) {
  if (started) started_ = std::move(started);
  standing_ = Standing::here;
  load();
}

void Shard::resign(Duration patience) {
  if (Standing here = Standing::here; !standing_.compare_exchange_strong(here, Standing::resigning)) return;
  environment_.home.post([this, patience] {
    ++term_;
    healthy_ = true;
    for (const JobPointer& job : std::exchange(waiting_, {})) refuse(*job);
    winding_up_ = tenure_ != nullptr;
    if (const auto tenure = tenure_) return tenure->wind_up(patience);
    standing_ = Standing::away;
  });
}

void Shard::refuse(Job& job) const {
  if (standing_ != Standing::here) return job.done(aws::error(aws::Code::not_owner, "Another node has the resource."));
  job.done(aws::error(aws::Code::service_unavailable, "The server cannot use its store at present. Its log says why."));
}

void Shard::load() {
  environment_.writer.post([this, term = term_.load()] {
    if (term != term_) return;
    environment_.home.post([this, term, loaded = acquire_and_load(environment_)]() mutable {
      if (term != term_) return;
      healthy_ = loaded.has_value();
      auto started = std::exchange(started_, nullptr);
      if (!loaded) {
        for (const JobPointer& job : std::exchange(waiting_, {})) refuse(*job);
        if (started) return started(std::unexpected(loaded.error()));
        environment_.report(loaded.error().message);
        return environment_.timer.set(reload_after, [this, term] {
          if (term == term_) load();
        });
      }
      tenure_ = std::make_shared<Tenure>(environment_, time_, std::move(*loaded), [this](auto& why) { recover(why); });
      if (!polling_) tenure_->stop_polling();
      tenure_->request_turn();
      for (JobPointer& job : std::exchange(waiting_, {})) tenure_->start(std::move(job));
      if (started) started({});
    });
  });
}

void Shard::recover(const Failure& failure) {
  tenure_.reset();
  if (std::exchange(winding_up_, false)) return standing_.store(Standing::away);
  environment_.report(failure.message + "; reloading");
  load();
}

void Shard::submit(JobPointer job) {
  environment_.home.post([this, job = std::move(job)]() mutable {
    if (standing_ != Standing::here) return refuse(*job);
    if (tenure_) return tenure_->start(std::move(job));
    if (!healthy_) return refuse(*job);
    waiting_.push_back(std::move(job));
  });
}

void Shard::stop_polling() {
  environment_.home.post([this] {
    polling_ = false;
    if (tenure_) tenure_->stop_polling();
  });
}

store::ShardId shard_of(const queue::QueueName& name, std::size_t count) {
  // A subscription is its topic's name and more, and a version is its function's.
  const std::string_view resource = name.name();
  const std::size_t qualifier = resource.find(':', name.service() == "lambda" ? resource.find(':') + 1 : 0);
  const std::size_t cut = resource.size() - std::min(qualifier, resource.size());
  return hash64(std::string_view(name.arn()).substr(0, name.arn().size() - cut)) % count;
}

}  // namespace nixie::shard
