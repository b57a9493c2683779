#include "delivery/carrier.h"

#include <algorithm>
#include <utility>

#include <pthread.h>

#include "base/log.h"
#include "shard/shard.h"

namespace nixie::delivery {

using namespace std::chrono_literals;
using shard::Step;
using topic::Topics;

Carrier::Carrier(Settings settings)
    : settings_(std::move(settings)), listen_at_(settings_.shards.size()), thread_([this] { run(); }) {}

void Carrier::post(Action action) {
  // The wake is under the lock too, or the carrier could run the action, stop and be gone before it.
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(action));
  settings_.client->wake();
}

void Carrier::stop() {
  if (!thread_.joinable()) return;
  wind_down();
  post([this] {
    stop_at_ = Clock::now() + 2s;
    ring();
  });
  thread_.join();
}

void Carrier::run() {
  pthread_setname_np(pthread_self(), "nixie-carrier");
  for (;; settings_.client->run(1s)) {
    std::unique_lock lock(mutex_);
    std::vector<Action> actions = std::exchange(posted_, {});
    lock.unlock();
    for (Action& action : actions) action();
    listen_to_shards();
    serve_lines();
    const bool stopping = stop_at_ != Clock::time_point::max();
    if (stopping && coroutines_ == 0 && (open_ == 0 || Clock::now() >= stop_at_)) return;
  }
}

void Carrier::listen_to_shards() {
  for (std::size_t shard = 0; shard < listen_at_.size() && !*winding_down_; ++shard) {
    if (listen_at_[shard] <= Clock::now()) listen(shard);
  }
}

Detached Carrier::listen(std::size_t shard) {
  ++coroutines_;
  listen_at_[shard] = Clock::time_point::max();
  shard::Caller caller{settings_.shards, *this, winding_down_};
  std::set<queue::QueueName> due;
  auto poll = caller.on_shard(*settings_.shards[shard], [&](queue::Catalog& catalog, queue::Turn&) -> Step {
    due = catalog.annex<Topics>().take_due(settings_.channel);
    return shard::Next{.poll_for = due.empty() ? 1h : 0h, .queue = Topics::bell_of(settings_.channel)};
  });
  // After a failure the shard loads again, here or on another machine, and then names every subscription that has
  // letters.
  const aws::Result<> heard = co_await poll;
  for (const queue::QueueName& subscription : due) {
    const auto line = lines_.try_emplace(subscription).first;
    line->second.wanted = true;
    enqueue(line);
  }
  listen_at_[shard] = Clock::now() + (heard ? 0s : 1s);
  --coroutines_;
}

// Ends the polls of a carrier that is winding down.
Detached Carrier::ring() {
  ++coroutines_;
  shard::Caller caller{settings_.shards, *this};
  for (const auto& shard : settings_.shards) {
    auto rung = caller.on_shard(*shard, [this](queue::Catalog& catalog, queue::Turn&) {
      catalog.mark_used(Topics::bell_of(settings_.channel));
      return Step();
    });
    (void)co_await rung;
  }
  --coroutines_;
}

void Carrier::enqueue(Lines::iterator line) {
  if (!line->second.exchanging && !std::exchange(line->second.queued, true)) queue_.push_back(line);
}

std::size_t Carrier::room_for(const Line& line) const {
  if (*winding_down_) return 0;
  const std::size_t allowed = open_ > settings_.most_open / 4 ? 1 : settings_.most_open_for_one;
  return std::min(allowed - std::min(allowed, line.open), settings_.most_open - open_);
}

// Those that have waited longest get the room first.
void Carrier::serve_lines() {
  for (const Lines::iterator entry : std::exchange(queue_, {})) {
    Line& line = entry->second;
    line.queued = false;
    if (const std::size_t room = room_for(line); room > 0 || !line.reports.empty()) {
      exchange(entry, room);
    } else if (line.open == 0) {
      enqueue(entry);
    }
  }
}

Detached Carrier::exchange(Lines::iterator line, std::size_t room) {
  ++coroutines_;
  open_ += room;
  line->second.exchanging = true;
  line->second.wanted = false;
  std::vector<topic::Report> reports = std::exchange(line->second.reports, {});
  shard::Caller caller{settings_.shards, *this};
  topic::Round round;
  auto work = caller.on_owner(line->first, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    auto& topics = catalog.annex<Topics>();
    topic::Subscription* subscription = topics.find_subscription(line->first);
    if (subscription == nullptr) return {};
    auto taken = exchange_post(topics, *subscription, reports, room, turn);
    NIXIE_TRY(taken);
    round = std::move(*taken);
    return {};
  });
  // If it fails, the letters come round again when their leases end.
  const aws::Result<> stored = co_await work;
  open_ -= room;
  if (stored) send_round(line, round);
  line->second.exchanging = false;
  if (line->second.wanted || !line->second.reports.empty()) {
    enqueue(line);
  } else if (line->second.open == 0) {
    lines_.erase(line);
  }
  --coroutines_;
}

void Carrier::send_round(Lines::iterator line, const topic::Round& round) {
  open_ += round.letters.size();
  line->second.open += round.letters.size();
  for (const queue::Snapshot& letter : round.letters) {
    auto done = [this, line, sequence = letter.sequence, attempt = letter.receive_count](std::string error,
                                                                                         bool final) {
      if (!error.empty()) complain(line->first, error);
      line->second.reports.push_back({sequence, attempt, std::move(error), final});
      --line->second.open;
      --open_;
      enqueue(line);
    };
    settings_.send(*settings_.client, line->first, round, letter.message(), done);
  }
}

void Carrier::complain(const queue::QueueName& subscription, std::string_view error) {
  if (Clock::now() < quiet_until_) return;
  quiet_until_ = Clock::now() + 10s;
  log_error(fmt::format("cannot deliver to {}: {}", subscription.arn(), error));
}

}  // namespace nixie::delivery
