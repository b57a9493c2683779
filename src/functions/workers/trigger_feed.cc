// Runs one trigger: polls its queue, gathers batches, invokes its function and settles the messages.
#include <algorithm>

#include "functions/batches.h"
#include "functions/registry.h"
#include "functions/workers/feeds.h"
#include "functions/workers/remote.h"
#include "queue/queue.h"
#include "shard/ask.h"

namespace nixie::functions {
namespace {

// A trigger and its function, as they were after some number of changes.
struct Plan {
  std::uint64_t changes = 0;
  Trigger trigger;
  queue::QueueName source = trigger.queue();
  Address address = trigger.function();
  Recorder recorder{trigger};
  FunctionPointer function;  // null if it, or its version or alias, does not exist

  [[nodiscard]] std::size_t concurrency() const { return trigger.max_concurrency.value_or(Floor::usual_concurrency); }

  [[nodiscard]] bool is_paused() const { return !trigger.enabled || !function || function->reserved_concurrency == 0; }
};

using PlanPointer = std::shared_ptr<const Plan>;

struct Batch {
  queue::QueueId source{};
  std::vector<Item> items;
};

// If it cannot be stored, the messages come back when their leases end.
shard::Reply<> settle_batch(Floor& floor, const Plan& plan, queue::QueueId id, std::span<const Item> items) {
  std::size_t settled = 0;
  shard::Caller caller = floor.caller();
  auto stored = caller.on_owner(plan.source, [&](queue::Catalog& catalog, queue::Turn& turn) -> shard::Step {
    if (queue::Queue* source = catalog.find(id)) NIXIE_TRY(settle(*source, items, settled, turn.now));
    return {};
  });
  co_return co_await stored;
}

Detached discard_unwanted(Floor& floor, PlanPointer plan, Batch batch) {
  const Counted alive(floor.coroutines);
  for (std::size_t left = batch.items.size(); left > 0; --left)
    plan->function->counters->note(Measure::events_filtered_out);
  auto settled = settle_batch(floor, *plan, batch.source, batch.items);
  (void)co_await settled;
}

// For as long as `unsettled` lives. No lease can foresee a wait for a worker, a slow start, or a batch's many parts.
Detached keep_hidden(Floor& floor, PlanPointer plan, queue::QueueId id, std::weak_ptr<std::span<Item>> unsettled) {
  const Counted alive(floor.coroutines);
  shard::Caller caller = floor.caller();
  while (!*floor.stopping) {
    auto later = floor.tick.wait();
    co_await later;
    if (unsettled.expired()) break;
    std::vector<Lease> leases;
    const std::span<Item> items = *unsettled.lock();
    for (const Item& item : items) leases.push_back(item.lease);
    std::size_t renewed = 0;
    auto stored = caller.on_owner(plan->source, [&](queue::Catalog& catalog, queue::Turn& turn) -> shard::Step {
      if (queue::Queue* source = catalog.find(id)) NIXIE_TRY(renew(*source, leases, renewed, turn.now));
      return {};
    });
    (void)co_await stored;
  }
}

// A batch that is too large for one payload goes in parts, one after another.
Detached run_batch(Floor& floor, PlanPointer plan, Batch batch, std::shared_ptr<std::size_t> running) {
  const Counted alive(floor.coroutines);
  const auto rest = std::make_shared<std::span<Item>>(batch.items);
  keep_hidden(floor, plan, batch.source, rest);
  // A poll takes only as many batches as may run, but large messages make more of them.
  while (*running >= plan->concurrency()) {
    auto later = floor.progress.wait();
    co_await later;
  }
  ++*running;
  const std::string& qualifier = plan->address.qualifier;
  while (!rest->empty()) {
    std::span<Item> part = rest->first(count_that_fit(*rest));
    const Uuid id = Uuid::random();
    auto invoked = invoke_for_trigger(
        floor, {plan->function, plan->function->resolve(qualifier, id.low), qualifier, id.text(), event_of(part)});
    const Completion completion = co_await invoked;
    judge(part, completion, plan->trigger.reports_item_failures);
    const auto is_done = [](const Item& item) { return item.fate == Item::Fate::done; };
    if (plan->source.is_fifo() && !std::ranges::all_of(part, is_done)) part = *rest;  // which stays untried
    *rest = rest->subspan(part.size());
    auto settled = settle_batch(floor, *plan, batch.source, part);
    (void)co_await settled;
  }
  --*running;
  floor.progress.ring();
}

class TriggerFeed {
 public:
  TriggerFeed(Floor& floor, queue::QueueName source, std::string uuid)
      : floor_(floor), source_(std::move(source)), uuid_(std::move(uuid)) {}

  [[nodiscard]] bool is_gone() const { return gone_; }

  // One round. Returns the bell to wait for before the next, if any.
  Task<Bell*> step() {
    if (!plan_ || plan_->changes != floor_.changes) {
      auto read = read_plan();
      const aws::Result<> result = co_await read;
      co_return bell_after(result);
    }
    if (plan_->is_paused()) co_return &floor_.tick;
    const std::size_t batches = room();
    if (batches == 0 && open_.items.empty()) co_return &floor_.progress;
    auto polled = poll(std::max<std::size_t>(batches, 1));
    const aws::Result<> result = co_await polled;
    co_return bell_after(result);
  }

  // Closes the open batch.
  void launch() {
    if (!open_.items.empty()) run_batch(floor_, plan_, std::exchange(open_, {}), running_);
    open_bytes_ = 0;
  }

 private:
  // After a failure the open batch is given up: its messages come back when their leases end.
  Bell* bell_after(const aws::Result<>& result) {
    if (result) return nullptr;
    open_ = {};
    open_bytes_ = 0;
    gone_ = result.error().code == aws::Code::not_owner;
    return gone_ ? nullptr : &floor_.tick;
  }

  shard::Reply<> read_plan() {
    const std::uint64_t changes = floor_.changes;
    std::optional<Trigger> trigger;
    auto read = caller_.on_owner(source_, [&](queue::Catalog& catalog, queue::Turn&) {
      if (const Trigger* found = catalog.annex<Registry>().find_trigger(uuid_)) trigger = *found;
      return shard::Step();
    });
    NIXIE_CO_TRY(co_await read);
    gone_ = !trigger;
    if (gone_) co_return {};
    const auto plan = std::make_shared<Plan>(changes, std::move(*trigger));
    auto asked = shard::ask_owner<function_at>(caller_, plan->address.function, plan->address);
    aws::Result<std::optional<Function>> found = co_await asked;
    NIXIE_CO_TRY(found);
    if (std::optional<Function>& function = *found) {
      auto& counters = floor_.counts_to_send[function->name];
      if (!counters) counters = std::make_shared<queue::SharedCounters>();
      function->counters = counters;
      plan->function = std::make_shared<const Function>(std::move(*function));
    }
    // Most changes are to something else, and leave a batch open.
    if (plan_ && (plan->is_paused() || plan->trigger != plan_->trigger)) launch();
    plan_ = plan;
    co_return {};
  }

  [[nodiscard]] std::size_t room() const {
    const Function& function = *plan_->function;
    const auto admitted = static_cast<std::int64_t>(std::max(floor_.fleet.admitted(function.id), *running_));
    const std::size_t unreserved =
        std::max<std::int64_t>(function.reserved_concurrency.value_or(INT32_MAX) - admitted, 0);
    return std::min(unreserved, floor_.room(*running_, plan_->concurrency()));
  }

  // What one poll found.
  struct Catch {
    queue::QueueId source{};
    Timestamp time;
    std::vector<Haul> hauls;
  };

  // On the queue's shard.
  shard::Step look(queue::Catalog& catalog, queue::Turn& turn, std::size_t& batches, Catch& found) {
    gone_ = catalog.annex<Registry>().find_trigger(uuid_) == nullptr;
    if (gone_ || plan_->changes != floor_.changes) return {};
    queue::Queue* source = catalog.find(source_);
    if (source == nullptr) return aws::error(aws::Code::queue_does_not_exist, "{} is gone", source_.arn());
    const bool gathering = !open_.items.empty();
    if (gathering && (turn.now >= window_ends_ || source->id != open_.source)) return {};

    const std::chrono::seconds timeout(plan_->function->resolve(plan_->address.qualifier)->settings.timeout_seconds);
    const std::size_t messages = batches * plan_->trigger.batch_size - open_.items.size();
    auto hauls = take_hauls(*source, plan_->trigger, timeout, messages, turn);
    NIXIE_TRY(hauls);
    found = {source->id, turn.now, std::move(*hauls)};
    if (!found.hauls.empty()) return {};
    batches = 1;  // the room may be gone by the time that the poll wakes
    return shard::Next{.again_after_departures = true,
                       .poll_for = gathering ? window_ends_ - turn.now : Floor::poll_time,
                       .queue = source->id};
  }

  shard::Reply<> poll(std::size_t batches) {
    Catch found;
    auto looked = caller_.on_owner(
        source_, [&](queue::Catalog& catalog, queue::Turn& turn) { return look(catalog, turn, batches, found); });
    NIXIE_CO_TRY(co_await looked);
    if (found.hauls.empty() && plan_->changes == floor_.changes) launch();
    gather(found);
    co_return {};
  }

  void gather(const Catch& found) {
    const Trigger& trigger = plan_->trigger;
    Batch unwanted{found.source};
    for (const Haul& haul : found.hauls) {
      for (const queue::Snapshot& snapshot : haul) {
        Item item = plan_->recorder.item_of(snapshot, found.source);
        if (item.fate == Item::Fate::done) {
          unwanted.items.push_back(std::move(item));
          continue;
        }
        if (open_.items.empty()) window_ends_ = found.time + std::chrono::seconds(trigger.window_seconds);
        open_.source = found.source;
        open_bytes_ += item.record.size();
        open_.items.push_back(std::move(item));
        if (std::ssize(open_.items) == trigger.batch_size) launch();
      }
      // Never within a haul, whose FIFO groups must stay in one batch.
      if (trigger.window_seconds == 0 || open_bytes_ >= max_payload_bytes) launch();
    }
    if (!unwanted.items.empty()) discard_unwanted(floor_, plan_, std::move(unwanted));
  }

  Floor& floor_;
  shard::Caller caller_ = floor_.caller();
  queue::QueueName source_;
  std::string uuid_;
  PlanPointer plan_;
  bool gone_ = false;
  std::shared_ptr<std::size_t> running_ = std::make_shared<std::size_t>(0);

  Batch open_;
  std::size_t open_bytes_ = 0;
  Timestamp window_ends_;
};

}  // namespace

Detached feed_trigger(Floor& floor, queue::QueueName source, std::string uuid) {
  if (!floor.fed.insert(uuid).second) co_return;
  const Counted alive(floor.coroutines);
  TriggerFeed feed(floor, std::move(source), uuid);
  while (!feed.is_gone() && !*floor.stopping) {
    auto round = feed.step();
    Bell* bell = co_await round;
    if (bell == nullptr || *floor.stopping) continue;
    auto later = bell->wait();
    co_await later;
  }
  feed.launch();
  floor.fed.erase(uuid);
  ++floor.changes;  // its shard may have come back already
}

}  // namespace nixie::functions
