#include <algorithm>

#include "queue/queue.h"
#include "queue/upkeep.h"
#include "shard/tenure.h"

namespace nixie::shard {
namespace {

using namespace std::chrono_literals;
using queue::Need;
using queue::Outcome;

constexpr Duration longest_hold = 5s;
constexpr Duration rest_after_failed_read = 5s;

// Upkeep can have thousands of segments to go through. After this many reads it gives way to requests.
constexpr int reads_per_upkeep = 4;

Need* need_of(Outcome<Next>& outcome) {
  return outcome ? nullptr : std::get_if<Need>(&outcome.error());
}

}  // namespace

void Tenure::start(JobPointer job) {
  catalog_->commons().disk_nearly_full = environment_.store.nearly_full();
  auto outcome = run(*job);
  route(std::move(job), std::move(outcome));
  request_turn();
}

Outcome<Next> Tenure::run(Job& job) {
  // A poll that has waited takes nothing for a caller who has gone.
  if (job.poll_deadline != Timestamp() && job.is_abandoned()) return Next();
  job.turn.now = time_.now();
  auto outcome = job.run(*catalog_, job.turn);
  if (!outcome) return outcome;
  job.next = *outcome;
  time_.advance(job.next.advance_clock);
  if (job.next.reset_clock) time_.reset();
  if (job.poll_deadline == Timestamp() && job.next.poll_for > 0ms) job.poll_deadline = job.turn.now + job.next.poll_for;
  if (job.hold_deadline == Timestamp() && (!job.turn.departures.empty() || job.next.after_upkeep)) {
    job.hold_deadline = time_.now() + longest_hold;
  }
  return outcome;
}

void Tenure::route(JobPointer job, Outcome<Next> outcome) {
  if (Need* need = need_of(outcome)) {
    ReadLine& line = read_lines_[need->queue];
    line.push_back(std::move(job));
    if (line.size() == 1) read(std::move(*need));
  } else if (!outcome) {
    // An error can rest on a change that is not yet committed, as a missing queue does on its deletion.
    gate_.hold([job = std::move(job), error = std::get<aws::Error>(std::move(outcome.error()))](aws::Result<> stored) {
      job->done(stored ? std::unexpected(error) : std::move(stored));
    });
  } else if (must_hold(*job)) {
    held_.push_back(std::move(job));
  } else if (wants_to_poll(*job)) {
    job->turn.departures.clear();
    job->hold_deadline = {};
    polls_.park(std::move(job));
  } else {
    reply(std::move(job));
  }
}

void Tenure::reply(JobPointer job) {
  if (job->next.ungated) return job->done({});
  // Only here is it known that a poll has ended with nothing.
  queue::Queue* polled = job->next.queue == queue::QueueId() ? nullptr : catalog_->find(job->next.queue);
  if (polled != nullptr) polled->counters.note(queue::Measure::empty_receives);
  gate_.hold(std::move(job->done));
}

bool Tenure::must_hold(const Job& job) {
  if (job.hold_deadline == Timestamp() || time_.now() >= job.hold_deadline) return false;
  if (job.next.after_upkeep) {
    return !catalog_->commons().outbox.idle() || !in_upkeep_.empty() ||
           std::min(due_.next(), catalog_->next_annex_upkeep()) <= time_.now();
  }
  return std::ranges::any_of(job.turn.departures, [](const auto& fate) { return *fate == queue::Fate::on_its_way; });
}

bool Tenure::wants_to_poll(const Job& job) {
  return polling_ && job.next.poll_for > 0ms && job.turn.now < job.poll_deadline && !job.is_abandoned();
}

void Tenure::release_held() {
  for (JobPointer& job : std::exchange(held_, {})) {
    if (must_hold(*job)) {
      held_.push_back(std::move(job));
    } else if (job->next.again_after_departures) {
      auto outcome = run(*job);
      route(std::move(job), std::move(outcome));
    } else {
      reply(std::move(job));
    }
  }
}

void Tenure::wake_polls(queue::QueueId id) {
  while (JobPointer job = polls_.take_first(id)) {
    auto outcome = run(*job);
    if (outcome && job->turn.departures.empty() && wants_to_poll(*job)) return polls_.put_back(std::move(job));
    // The read will use the queue, which wakes the others.
    const bool reading = need_of(outcome) != nullptr;
    route(std::move(job), std::move(outcome));
    if (reading) return;
  }
}

void Tenure::start_upkeep(queue::QueueId id) {
  in_upkeep_.insert(id);
  auto job = std::make_unique<Job>();
  job->run = [this, id, reads = 0](queue::Catalog& catalog, queue::Turn& turn) mutable -> Outcome<Next> {
    queue::Queue* queue = catalog.find(id);
    if (queue != nullptr) {
      auto outcome = upkeep(*queue, turn);
      if (++reads <= reads_per_upkeep) NIXIE_TRY(outcome);
    }
    in_upkeep_.erase(id);
    turn.departures.clear();
    return Next();
  };
  job->done = [this, id](const aws::Result<>& result) {
    if (!result) in_upkeep_.erase(id);
  };
  // Unless it has to wait for a read, there is nothing to reply and so nothing for the gate.
  if (auto outcome = run(*job); !outcome) route(std::move(job), std::move(outcome));
}

void Tenure::read(Need need) {
  if (const auto batch = need.after_batch; batch > gate_.committed()) {
    return gate_.hold_for(batch, [this, need = std::move(need)](const aws::Result<>& stored) mutable {
      if (stored) read(std::move(need));
    });
  }
  auto finish = while_current([this](const Need& asked, const Fallible<Supply>& supply) { supplied(asked, supply); });
  environment_.reader.post([&environment = environment_, need = std::move(need), finish]() mutable {
    auto supply = fetch(environment, need);
    environment.home.post(
        [need = std::move(need), supply = std::move(supply), finish]() mutable { finish(need, supply); });
  });
}

void Tenure::supplied(const Need& need, const Fallible<Supply>& supply) {
  request_turn();
  ReadLine& line = read_lines_.at(need.queue);
  queue::Queue* queue = catalog_->find(need.queue);
  Fallible<> handed;
  if (queue != nullptr) handed = supply ? hand_over(*supply, need, *queue) : std::unexpected(supply.error());
  if (!handed) {
    environment_.report(fmt::format("cannot read messages of {}: {}", queue->name.arn(), handed.error().message));
    resting_.set(need.queue, time_.now() + rest_after_failed_read);
    line.front()->done(
        aws::error(aws::Code::internal_failure, "The server could not read stored messages. Its log says why."));
    line.pop_front();
  }

  // A job that moves on to a queue made anew under the same name joins that queue's line.
  const auto reads_here = [&](Outcome<Next>& outcome) {
    return need_of(outcome) && need_of(outcome)->queue == need.queue;
  };
  while (!line.empty()) {
    auto outcome = run(*line.front());
    if (reads_here(outcome)) return read(std::move(*need_of(outcome)));
    JobPointer job = std::move(line.front());
    line.pop_front();
    route(std::move(job), std::move(outcome));
    // Between two jobs is the one moment at which a queue that never stops reading can give memory back.
    relieve_memory(need.queue);
  }
  read_lines_.erase(need.queue);
}

}  // namespace nixie::shard
