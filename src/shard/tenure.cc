#include "shard/tenure.h"

#include <algorithm>

#include "queue/queue.h"
#include "queue/receive.h"
#include "queue/upkeep.h"

namespace nixie::shard {
namespace {

using namespace std::chrono_literals;

constexpr Duration reship_after = 100ms;

// Otherwise a long poll would read back at once what its queue has just given up, and so on for as long as it waits.
constexpr Duration rest_after_shrinking = 200ms;

// The timer does not see the clock being set forward, or the machine sleeping.
constexpr Duration longest_sleep = 1s;

}  // namespace

Tenure::Tenure(const Environment& environment, SteadyTime& time, Loaded loaded,
               std::function<void(const Failure&)> on_end)
    : environment_(environment),
      time_(time),
      epoch_(loaded.epoch),
      catalog_(std::move(loaded.catalog)),
      on_end_(std::move(on_end)) {
  time_.never_before(catalog_->time_mark());
  catalog_->skip_past(time_.now());
}

void Tenure::request_turn() {
  // The end of the commit asks for one.
  if (gate_.busy() || std::exchange(turn_requested_, true)) return;
  environment_.at_next_lull(while_current([this] {
    turn_requested_ = false;
    turn();
  }));
}

void Tenure::stop_polling() {
  polling_ = false;
  for (JobPointer& job : polls_.take_ended(never)) reply(std::move(job));
  request_turn();
}

void Tenure::wind_up(Duration patience) {
  if (patience == Duration()) return end({});
  ends_by_ = time_.now() + patience;
  stop_polling();
}

// Nothing decided now could leave before the batch in flight has committed, so the turn waits for that. Messages that
// arrive meanwhile then reach long polls in fuller replies.
void Tenure::turn() {
  if (gate_.busy()) return;
  const Timestamp now = time_.now();
  // What no reply rests on may be dropped, as a crash would drop it.
  const bool answered = !gate_.has_waiters() && held_.empty() && read_lines_.empty();
  if (ends_by_ != never && (answered || now >= ends_by_)) return end({});
  catalog_->commons().disk_nearly_full = environment_.store.nearly_full();
  while (const auto lane = stalled_lanes_.due(now)) {
    stalled_lanes_.set(*lane, never);
    catalog_->commons().outbox.reopen(*lane);
  }
  for (Agenda<queue::QueueId>* agenda : {&due_, &resting_}) {
    while (const auto id = agenda->due(now)) {
      agenda->set(*id, never);
      catalog_->mark_used(*id);
    }
  }
  for (const queue::QueueId id : catalog_->take_used()) tend(id);
  (void)catalog_->take_used();  // by tending itself
  catalog_->keep_up_annexes(now);
  release_held();
  if (catalog_->any_used()) request_turn();
  for (JobPointer& job : polls_.take_ended(now)) reply(std::move(job));
  relieve_memory(std::nullopt);
  commit();
  set_timer();
}

// For a queue that has been used or deleted, or whose time has come.
void Tenure::tend(queue::QueueId id) {
  const auto next_upkeep = [&](queue::Queue& queue) {
    return in_upkeep_.contains(id) ? never : queue::next_upkeep(queue, time_.now());
  };
  queue::Queue* queue = catalog_->find(id);
  if (queue != nullptr) queue->backlog.trim(read_lines_.contains(id));
  if (queue != nullptr && resting_.contains(id)) return;
  if (queue != nullptr && next_upkeep(*queue) <= time_.now()) start_upkeep(id);
  wake_polls(id);
  if (queue == nullptr) return due_.set(id, never);
  due_.no_later_than(id, next_upkeep(*queue));
  if (polls_.waiting_on(id)) due_.no_later_than(id, next_wake(*queue, time_.now()));
}

void Tenure::relieve_memory(std::optional<queue::QueueId> between_reads) {
  const auto is_reading = [&](queue::QueueId id) { return id != between_reads && read_lines_.contains(id); };
  for (const queue::QueueId id : catalog_->relieve_memory(is_reading)) {
    resting_.no_later_than(id, time_.now() + rest_after_shrinking);
  }
}

void Tenure::commit() {
  Changes changes = catalog_->take_changes(time_.now());
  const bool needed = !changes.empty() || gate_.has_waiters();
  gate_.begin_commit();
  if (!needed) {
    gate_.end_commit();
    return ship();
  }
  // Even an empty batch goes to the store, whose fence tells whether this is still the owner.
  environment_.writer.post([&environment = environment_, epoch = epoch_, changes = std::move(changes),
                            finish = while_current([this](const Fallible<>& result) { committed(result); })]() mutable {
    const auto started = std::chrono::steady_clock::now();
    auto result = environment.store.commit(environment.id, epoch, changes);
    if (environment.time_commit) environment.time_commit(std::chrono::steady_clock::now() - started);
    environment.home.post([changes = std::move(changes), result = std::move(result),
                           finish = std::move(finish)]() mutable { finish(result); });
  });
}

void Tenure::committed(const Fallible<>& result) {
  if (!result) return end(result.error());
  gate_.end_commit();
  ship();
  request_turn();
}

void Tenure::ship() {
  for (queue::Shipment& shipment : catalog_->commons().outbox.take_shipments(gate_.committed())) {
    auto settle = while_current([this, lane = shipment.lane](const aws::Result<queue::Receipt>& receipt) {
      if (receipt) {
        catalog_->settle(lane, *receipt, time_.now());
      } else {
        stalled_lanes_.set(lane, time_.now() + reship_after);
      }
      request_turn();
    });
    environment_.courier(std::move(shipment), [&home = environment_.home, settle](aws::Result<queue::Receipt> receipt) {
      home.post([settle, receipt = std::move(receipt)]() mutable { settle(receipt); });
    });
  }
}

void Tenure::set_timer() {
  Timestamp next = std::min({due_.next(), resting_.next(), stalled_lanes_.next(), polls_.next_end(), ends_by_,
                             catalog_->next_annex_upkeep()});
  for (const JobPointer& job : held_) next = std::min(next, job->hold_deadline);
  if (next == never) return;
  const Timestamp now = time_.now();
  next = std::clamp(next, now, now + longest_sleep);
  if (next >= timer_set_for_ && timer_set_for_ > now && timer_set_for_ <= now + longest_sleep) return;
  timer_set_for_ = next;
  environment_.timer.set(next - now, while_current([this] {
                           timer_set_for_ = never;
                           turn();
                         }));
}

void Tenure::end(const Failure& failure) {
  const aws::Error error{aws::Code::service_unavailable,
                         "The server could not store the request, which may or may not have taken effect. Try again."};
  gate_.fail(error);
  std::vector<JobPointer> jobs = polls_.take_ended(never);
  std::ranges::move(held_, std::back_inserter(jobs));
  for (auto& [id, line] : read_lines_) std::ranges::move(line, std::back_inserter(jobs));
  for (const JobPointer& job : jobs) job->done(std::unexpected(error));
  on_end_(failure);
}

}  // namespace nixie::shard
