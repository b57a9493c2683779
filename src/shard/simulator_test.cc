// Clients work on two queues through failing commits and crashes, and a ledger holds the shards to every answer.
#include <algorithm>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "queue/acknowledge.h"
#include "queue/advance.h"
#include "queue/moving.h"
#include "queue/receipt_handle.h"
#include "queue/receive.h"
#include "queue/selection.h"
#include "queue/test_catalog.h"
#include "shard/test_world.h"

namespace nixie::shard {
namespace {

using namespace std::chrono_literals;
using namespace queue;
using Step = Outcome<Next>;
using Succeeded = std::function<void()>;

class Simulation {
 public:
  explicit Simulation(std::uint32_t seed)
      : world_(seed, tiny_limits(), 1 + seed % 3), fifo_(world_.below(2) == 0), doomed_(world_.below(3)) {
    const std::array<StringMap, 4> source_tags{
        {{}, {{"nixie:retry", "base=1s cap=5s"}}, {{"nixie:max-length", "8"}}, {}}};
    source_tags_ = source_tags.at(world_.below(4));
    source_tags_["nixie:on-expiry"] = "dead-letter";
    if (world_.below(2) == 0) dead_tags_["nixie:replay"] = "base=2s cap=20s attempts=2";
    create(dead_);
    create(source_);
    quiesce();
    world_.faults = {.percent = 4, .late_shipments = true};
  }

  void run(int rounds) {
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
      act();
      for (auto steps = world_.below(20); steps > 0; --steps) world_.step();
      world_.pass(Duration(world_.below(400)));
      if (world_.below(150) == 0) {
        world_.crash();
        unanswered_ = 0;
      }
    }
  }

  // With the faults over, each message is in exactly one place, unless a delete may have taken it.
  void audit() {
    world_.faults = {};
    quiesce();
    create(dead_);
    create(source_);
    quiesce();
    EXPECT_EQ(unanswered_, 0);
    std::map<std::string, int> copies;
    for (const QueueName& name : {source_, dead_}) count_copies(name, copies);
    for (const auto& [body, count] : copies) {
      EXPECT_EQ(count, 1) << body << " was duplicated";
      EXPECT_FALSE(deleted_.contains(body)) << body << " came back after its delete";
    }
    for (const std::string& body : acknowledged_)
      EXPECT_TRUE(copies.contains(body) || maybe_deleted_.contains(body)) << body << " was lost";
  }

  [[nodiscard]] std::size_t failed_commits() const { return world_.failed_commits; }
  std::size_t dead_letters_seen = 0;

 private:
  void submit(const QueueName& name, std::function<Step(Catalog&, Turn&)> work, Succeeded succeeded = [] {}) {
    ++unanswered_;
    auto job = std::make_unique<Job>();
    job->run = std::move(work);
    job->done = [this, succeeded = std::move(succeeded)](const aws::Result<>& result) {
      --unanswered_;
      if (result) succeeded();
    };
    world_.owner_of(name).submit(std::move(job));
  }

  void on_queue(const QueueName& name, std::function<Step(Queue&, Turn&)> work, Succeeded succeeded = [] {}) {
    const auto find = [name, work = std::move(work)](Catalog& catalog, Turn& turn) -> Step {
      Queue* queue = catalog.find(name);
      return queue != nullptr ? work(*queue, turn) : aws::error(aws::Code::queue_does_not_exist, "gone");
    };
    submit(name, find, std::move(succeeded));
  }

  void quiesce() {
    for (int second = 0; second < 400; ++second) {
      world_.come_to_rest();
      world_.pass(1s);
    }
  }

  void act() {
    const std::size_t roll = world_.below(100);
    const QueueName& either = world_.below(4) == 0 ? dead_ : source_;
    if (roll < 28) return send_one();
    if (roll < 68) return receive_some(either);
    if (roll < 88) return use_handle(roll < 80);
    if (roll < 94) return redrive_first();
    if (roll < 96) return start_task();
    if (doomed_ > 0)
      roll < 98 ? delete_if_empty(doomed_ == 1 ? dead_ : source_) : create(doomed_ == 1 ? dead_ : source_);
  }

  void create(const QueueName& name) {
    StringMap attributes{{"FifoQueue", fifo_ ? "true" : "false"}, {"VisibilityTimeout", "2"}};
    if (name == source_) {
      attributes["MessageRetentionPeriod"] = "60";
      attributes["RedrivePolicy"] = R"({"maxReceiveCount":2,"deadLetterTargetArn":")" + dead_.arn() + "\"}";
    }
    const QueueConfig config = new_config(name, attributes, name == source_ ? source_tags_ : dead_tags_, false).value();
    submit(name, [name, config, id = QueueId{++ids_}](Catalog& catalog, Turn& turn) -> Step {
      if (catalog.find(name) == nullptr) NIXIE_TRY(catalog.create(id, name, config, turn.now));
      return {};
    });
  }

  // It may have messages departing, which must still arrive.
  void delete_if_empty(const QueueName& name) {
    submit(name, [name](Catalog& catalog, Turn& turn) {
      Queue* queue = catalog.find(name);
      if (queue != nullptr && depth_of(*queue, turn.now).total() == 0) catalog.erase(*queue, turn.now);
      return Step();
    });
  }

  // A FIFO producer sends again what it is unsure of, and relies on deduplication.
  void send_one() {
    const bool again = fifo_ && doomed_ != 2 && sent_ > 0 && world_.below(4) == 0;
    const std::string body = "m" + std::to_string(again ? sent_ : ++sent_);
    const Outgoing message = outgoing(body, "g" + std::to_string(sent_ % 3), fifo_ ? body : "");
    const auto work = [message](Queue& queue, Turn& turn) -> Step {
      NIXIE_TRY(send(queue, {&message, 1}, turn));
      return {};
    };
    on_queue(source_, work, [this, body] { acknowledged_.insert(body); });
  }

  void receive_some(const QueueName& name) {
    auto got = std::make_shared<std::pair<QueueId, std::vector<Snapshot>>>();
    const auto work = [got, most = 1 + world_.below(4), wait = Duration(world_.below(3) * 1000)](Queue& queue,
                                                                                                 Turn& turn) -> Step {
      auto snapshots = receive(queue, {most}, turn);
      NIXIE_TRY(snapshots);
      *got = {queue.id, std::move(*snapshots)};
      return got->second.empty() ? Next{.again_after_departures = true, .poll_for = wait, .queue = queue.id} : Next();
    };
    on_queue(name, work, [this, name, got] { note_deliveries(name, got->first, got->second); });
  }

  void note_deliveries(const QueueName& name, QueueId id, const std::vector<Snapshot>& snapshots) {
    std::set<std::string> groups;
    for (const Snapshot& snapshot : snapshots) {
      const std::string body = body_of(snapshot);
      EXPECT_TRUE(deliveries_.emplace(id, snapshot.sequence, snapshot.receive_count).second)
          << body << " repeated a receive count";
      handles_.push_back({name, ReceiptHandle{id, snapshot.sequence, snapshot.receive_count}, body});
      dead_letters_seen += name == dead_ ? 1 : 0;
      // The first of a group in a reply is its head, and a head never goes back. Replies that waited can overtake.
      const std::string group(Content::group_id_of(snapshot.message().content));
      if (!fifo_ || !groups.insert(group).second || snapshot.receive_count > 1 || doomed_ == 1) continue;
      auto& heads = heads_[{id, group}];
      heads[snapshot.first_received_at] = snapshot.sequence;
      EXPECT_TRUE(std::ranges::is_sorted(heads, {}, [](const auto& head) { return head.second; }))
          << body << " is out of order";
    }
  }

  void use_handle(bool deleting) {
    if (handles_.empty()) return;
    const Handle held = handles_.rbegin()[static_cast<int>(world_.below(std::min<std::size_t>(handles_.size(), 4)))];
    auto took = std::make_shared<bool>(false);
    const auto work = [=, this, reject = world_.below(2) == 0](Queue& queue, Turn& turn) -> Step {
      const std::string text = held.handle.text(queue.name);
      if (!deleting) {
        NIXIE_TRY(change_visibility(queue, text, 0s, {"failed", reject}, turn));
        return {};
      }
      const auto slot = queue.id == held.handle.queue ? queue.backlog.find(held.handle.sequence) : nullptr;
      NIXIE_TRY(slot);
      const bool here = *slot != nullptr;
      *took = here && (*slot)->phase != Phase::departing;
      NIXIE_TRY(delete_message(queue, text, turn.now));
      if (here) maybe_deleted_.insert(held.body);
      return {};
    };
    on_queue(held.queue, work, [=, this] {
      if (*took) deleted_.insert(held.body);
    });
  }

  void redrive_first() {
    auto selection = std::make_shared<Selection>();
    on_queue(dead_, [selection](Queue& queue, Turn& turn) -> Step {
      if (selection->choices.empty()) {
        const auto page = browse(queue, std::nullopt, 3, {Phase::visible}, turn.now);
        NIXIE_TRY(page);
        for (const Browsed& message : page->messages) {
          selection->choices.push_back({.ref = ReceiptHandle{queue.id, message.snapshot.sequence}.text(queue.name)});
        }
      }
      NIXIE_TRY(redrive(queue, *selection, std::nullopt, turn));
      return {};
    });
  }

  void start_task() {
    on_queue(dead_, [rate = static_cast<std::uint32_t>(world_.below(2) * 5)](Queue& queue, Turn& turn) -> Step {
      NIXIE_TRY(start_move_task(queue, {.per_second = rate}, turn.now));
      return {};
    });
  }

  // Time stands still, so nothing moves between the two queues' listings.
  void count_copies(const QueueName& name, std::map<std::string, int>& copies) {
    world_.come_to_rest();
    bool listed = false;
    std::optional<BrowseCursor> cursor;
    const auto work = [&](Queue& queue, Turn& turn) -> Step {
      EXPECT_TRUE(queue.commons.outbox.idle());
      EXPECT_FALSE(has_active_move_task(queue));
      const auto page = browse(queue, cursor, 100, {Phase::visible, Phase::delayed, Phase::in_flight}, turn.now);
      NIXIE_TRY(page);
      for (const Browsed& message : page->messages) ++copies[body_of(message.snapshot)];
      cursor = page->rest;
      return {};
    };
    do {
      listed = false;
      on_queue(name, work, [&] { listed = true; });
      world_.come_to_rest();
    } while (listed && cursor);
    EXPECT_TRUE(listed);
  }

  struct Handle {
    QueueName queue;
    ReceiptHandle handle;
    std::string body;
  };

  TestWorld world_;
  bool fifo_;
  std::size_t doomed_;  // which queue is deleted and made again now and then: none, the dead-letter queue, the source
  QueueName source_{"r", "1", fifo_ ? "orders.fifo" : "orders"};
  QueueName dead_{"r", "1", fifo_ ? "dead.fifo" : "dead"};
  StringMap source_tags_;
  StringMap dead_tags_;

  std::uint64_t ids_ = 0;
  std::size_t sent_ = 0;
  int unanswered_ = 0;
  std::vector<Handle> handles_;
  std::set<std::string> acknowledged_;
  std::set<std::string> maybe_deleted_;
  std::set<std::string> deleted_;
  std::set<std::tuple<QueueId, Sequence, std::uint32_t>> deliveries_;
  std::map<std::pair<QueueId, std::string>, std::map<Timestamp, Sequence>> heads_;
};

TEST(Simulator, NoAcknowledgedMessageIsLostDuplicatedOrReordered) {
  const char* wanted = std::getenv("NIXIE_TEST_SEEDS");
  const std::uint32_t seeds = wanted != nullptr ? std::stoul(wanted) : 150;
  std::size_t failed_commits = 0;
  std::size_t dead_letters = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Simulation simulation(seed);
    simulation.run(800);
    ASSERT_NO_THROW(simulation.audit());
    ASSERT_FALSE(HasFailure());
    failed_commits += simulation.failed_commits();
    dead_letters += simulation.dead_letters_seen;
  }
  EXPECT_GT(failed_commits, seeds * 10);
  EXPECT_GT(dead_letters, seeds * 10);
}

}  // namespace
}  // namespace nixie::shard
