#include "shard/test_world.h"

#include <deque>
#include <map>

#include "shard/courier.h"
#include "store/memory_store.h"

namespace nixie::shard {

class TestWorld::Thread final : public Executor, public Timer {
 public:
  explicit Thread(const Timestamp& now) : now_(now) {}

  void post(Action action) override { actions.push_back(std::move(action)); }
  void set(Duration delay, Action action) override {
    alarm_time_ = now_ + delay;
    alarm_ = std::move(action);
  }
  void ring_if_due() {
    if (alarm_ && alarm_time_ <= now_) post(std::exchange(alarm_, nullptr));
  }

  std::deque<Action> actions;

 private:
  const Timestamp& now_;
  Timestamp alarm_time_;
  Action alarm_;
};

class TestWorld::FaultyStore final : public store::Store {
 public:
  explicit FaultyStore(TestWorld& world) : world_(world) {}

  Fallible<store::Epoch> acquire(store::ShardId shard) override {
    if (world_.below(2) == 0) land_late(shard);
    auto epoch = real_->acquire(shard);
    land_late(shard);
    return epoch;
  }

  Fallible<> commit(store::ShardId shard, store::Epoch epoch, const Changes& changes) override {
    // Copies, so that the store does not keep the cache's bodies alive.
    Changes copy;
    for (const auto& [kind, key, value, limit] : changes) {
      if (kind == Changes::Kind::put) copy.put(key, *value);
      if (kind == Changes::Kind::erase) copy.erase(key);
      if (kind == Changes::Kind::erase_range) copy.erase(KeyRange{key.family, key.bytes, limit});
    }
    if (!world_.unlucky()) return real_->commit(shard, epoch, copy);
    ++world_.failed_commits;
    const std::size_t how = world_.below(3);
    if (how == 0) (void)real_->commit(shard, epoch, copy);
    if (how == 1) late_[shard] = {epoch, std::move(copy)};
    return failure("simulated");
  }

  Fallible<std::vector<Bytes>> get(store::ShardId shard, std::span<const Key> keys) override {
    if (world_.unlucky()) return failure("simulated");
    auto values = real_->get(shard, keys);
    for (Bytes& value : *values) value = value ? share(*value) : nullptr;
    return values;
  }

  Fallible<std::vector<Record>> scan(store::ShardId shard, const KeyRange& range, std::size_t most) override {
    if (world_.unlucky() && world_.below(10) == 0) return failure("simulated");
    return real_->scan(shard, range, most);
  }

  Fallible<> export_all(const Visit& visit) override { return real_->export_all(visit); }
  bool nearly_full() override { return false; }

 private:
  void land_late(store::ShardId shard) {
    if (const auto late = late_.extract(shard)) (void)real_->commit(shard, late.mapped().first, late.mapped().second);
  }

  TestWorld& world_;
  std::unique_ptr<Store> real_ = store::make_memory_store();
  std::map<store::ShardId, std::pair<store::Epoch, Changes>> late_;
};

TestWorld::TestWorld(std::uint32_t seed, const queue::Limits& limits, std::size_t shard_count)
    : random_(seed), limits_(limits), store_(std::make_unique<FaultyStore>(*this)), shards_(shard_count) {
  start();
}

TestWorld::~TestWorld() {
  threads_.clear();
}

void TestWorld::start() {
  const auto thread = [&]() -> Thread& { return *threads_.emplace_back(std::make_unique<Thread>(now_)); };
  for (std::size_t id = 0; id < shards_.size(); ++id) {
    Thread& home = thread();
    shards_[id] = std::make_unique<Shard>(Environment{
        .id = static_cast<store::ShardId>(id),
        .limits = limits_,
        .store = *store_,
        .home = home,
        .timer = home,
        .writer = thread(),
        .reader = thread(),
        .clock = [this] { return now_; },
        .report =
            [](std::string_view problem) {
              if (!problem.contains("simulated")) throw std::logic_error(std::string(problem));
            },
        .courier = [this](queue::Shipment shipment,
                          Environment::Delivered delivered) { carry(std::move(shipment), std::move(delivered)); }});
    shards_[id]->start(nullptr);
  }
}

void TestWorld::hand_in(queue::Shipment shipment, Environment::Delivered delivered) {
  Shard& target = owner_of(shipment.lane.target);
  auto receipt = std::make_shared<queue::Receipt>();
  auto job = std::make_unique<Job>();
  job->run = [receipt, shipment = std::move(shipment)](queue::Catalog& catalog, queue::Turn& turn) {
    *receipt = take_shipment(catalog, turn, shipment).value();
    return Next();
  };
  job->done = [receipt, delivered = std::move(delivered)](const aws::Result<>& stored) mutable {
    delivered(stored ? aws::Result<queue::Receipt>(*receipt) : std::unexpected(stored.error()));
  };
  target.submit(std::move(job));
}

void TestWorld::carry(queue::Shipment shipment, Environment::Delivered delivered) {
  if (faults.late_shipments && below(4) == 0) strays_.push_back(shipment);
  if (faults.late_shipments && !strays_.empty() && below(4) == 0) {
    hand_in(strays_[below(strays_.size())], [](const auto&) {});
  }
  const aws::Error lost{aws::Code::service_unavailable, "simulated"};
  if (unlucky()) return delivered(std::unexpected(lost));
  hand_in(std::move(shipment),
          [this, lost, delivered = std::move(delivered)](aws::Result<queue::Receipt> receipt) mutable {
            delivered(unlucky() ? std::unexpected(lost) : std::move(receipt));
          });
}

bool TestWorld::step() {
  std::vector<Thread*> ready;
  for (const auto& thread : threads_) {
    thread->ring_if_due();
    if (!thread->actions.empty()) ready.push_back(thread.get());
  }
  if (ready.empty()) return false;
  Thread& chosen = *ready[below(ready.size())];
  Action action = std::move(chosen.actions.front());
  chosen.actions.pop_front();
  action();
  return true;
}

void TestWorld::come_to_rest() {
  for (int steps = 0; step(); ++steps) {
    if (steps > 1'000'000) throw std::logic_error("the shards never come to rest");
  }
}

void TestWorld::pass(Duration span) {
  now_ += span;
}

void TestWorld::crash() {
  threads_.clear();
  start();
}

}  // namespace nixie::shard
