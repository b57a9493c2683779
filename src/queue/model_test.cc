// Random operations on a queue and its dead-letter queue, against a model that keeps each as a plain list. Where the
// core may choose (among groups, or a jittered time), the model checks that the choice was allowed and follows it.
#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

#include "queue/acknowledge.h"
#include "queue/advance.h"
#include "queue/management.h"
#include "queue/moving.h"
#include "queue/receipt_handle.h"
#include "queue/receive.h"
#include "queue/selection.h"
#include "queue/test_catalog.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;

enum class Policy { none, retry, replay, on_expiry, max_length };
enum Side : std::size_t { source, dead };

constexpr std::uint32_t max_receives = 2;
constexpr seconds retention{900};
constexpr Backoff backoff{60s, 100s};
constexpr std::uint32_t replay_attempts = 2;
constexpr std::size_t max_length = 12;

struct Letter {
  std::string body;
  std::string group;
  Timestamp sent_at;
  Phase phase = Phase::visible;
  Timestamp hidden_until;
  std::uint32_t receives = 0;
  std::uint32_t redrives = 0;
  std::uint32_t replays = 0;
  std::vector<Attempt> attempts;
  std::optional<DeathReason> reason;
  Timestamp died_at;
  std::vector<Attempt> fatal_attempts;
};

struct Lease {
  Side side;
  std::string body;
  std::string handle;
  std::uint32_t receives;
  std::uint32_t redrives;
};

class Model {
 public:
  Model(std::uint32_t seed, bool fifo, Policy policy)
      : random_(seed), fifo_(fifo), grouped_(fifo || seed % 3 == 0), policy_(policy), core_(limits_for(policy)) {
    core_.reload_after_each_commit = seed % 2 == 0;
    StringMap attributes{{"MessageRetentionPeriod", "900"}, {"FifoQueue", fifo ? "true" : "false"}};
    std::array<StringMap, 2> tags;
    if (policy == Policy::retry) tags[source]["nixie:retry"] = "base=60s cap=100s";
    if (policy == Policy::replay) tags[dead]["nixie:replay"] = "base=60s cap=100s attempts=2";
    if (policy == Policy::on_expiry) tags[source]["nixie:on-expiry"] = "dead-letter";
    if (policy == Policy::max_length) tags[source]["nixie:max-length"] = "12";
    core_.create(name(dead), attributes, tags[dead]);
    attributes["RedrivePolicy"] = R"({"maxReceiveCount":2,"deadLetterTargetArn":")" + name(dead).arn() + "\"}";
    core_.create(name(source), attributes, tags[source]);
  }

  void step() {
    const auto roll = below(100);
    if (roll < 25) {
      send_some();
    } else if (roll < 55) {
      receive_some(roll < 50 ? source : dead);
    } else if (roll < 80) {
      use_lease(roll < 65);
    } else if (roll < 92) {
      core_.now += seconds(below(roll < 90 ? 25 : 400));
    } else if (roll < 97) {
      choose_dead_letter(roll < 96);
    } else if (roll < 99) {
      run_move_task();
    } else {
      purge_one(below(2) == 0 ? source : dead);
    }
    core_.settle();
    follow_time();
    for (const Side side : {source, dead}) compare(side);
  }

  // Nothing of a deleted queue may be left behind.
  void finish() {
    core_.catalog().clear(core_.now);
    core_.settle();
    EXPECT_EQ(core_.records().size(), 1) << "only the time mark";
    EXPECT_EQ(core_.catalog().commons().window_bytes, 0);
  }

  std::size_t deaths = 0;

 private:
  // The length limit is exact only while the messages in flight are in memory.
  static Limits limits_for(Policy policy) {
    Limits limits = tiny_limits();
    if (policy == Policy::max_length) limits.window_bytes = Limits().window_bytes;
    return limits;
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  [[nodiscard]] QueueName name(Side side) const {
    return {"r", "1", std::string(side == source ? "q" : "d") + (fifo_ ? ".fifo" : "")};
  }
  [[nodiscard]] bool exhausted(Side side, const Letter& letter) const {
    return side == source && letter.receives >= max_receives;
  }

  Letter* find(Side side, const std::string& body) {
    const auto found = std::ranges::find(queues_[side], body, &Letter::body);
    return found == queues_[side].end() ? nullptr : &*found;
  }

  Letter take(Side side, const std::string& body) {
    Letter letter = *find(side, body);
    std::erase_if(queues_[side], [&](const Letter& other) { return other.body == letter.body; });
    return letter;
  }

  void kill(const std::string& body, DeathReason reason) {
    Letter letter = take(source, body);
    if (fifo_ || reason != DeathReason::max_receives || policy_ == Policy::on_expiry) letter.sent_at = core_.now;
    letter.phase = Phase::visible;
    letter.reason = reason;
    letter.died_at = core_.now;
    letter.fatal_attempts = std::exchange(letter.attempts, {});
    queues_[dead].push_back(letter);
    ++deaths;
  }

  void go_home(const std::string& body, bool replayed) {
    const Letter old = take(dead, body);
    queues_[source].push_back({.body = old.body,
                               .group = old.group,
                               .sent_at = core_.now,
                               .redrives = old.redrives + 1,
                               .replays = replayed ? old.replays + 1 : 0});
  }

  // The letters ahead of `letter` in its FIFO group.
  std::vector<const Letter*> ahead_of(Side side, const Letter& letter) {
    std::vector<const Letter*> ahead;
    for (const Letter* other = queues_[side].data(); fifo_ && other != &letter; ++other) {
      if (other->group == letter.group) ahead.push_back(other);
    }
    return ahead;
  }

  void send_some() {
    std::vector<Outgoing> messages;
    for (auto left = 1 + below(6); left > 0; --left) {
      Letter letter{.body = "m" + std::to_string(++sent_), .sent_at = core_.now};
      if (grouped_) letter.group = "g" + std::to_string(below(3));
      const std::string id = fifo_ ? "d" + std::to_string(below(8) == 0 ? sent_ - below(sent_) : sent_) : "";
      messages.push_back(outgoing(letter.body, letter.group, id));
      if (!fifo_ && below(4) == 0) {
        messages.back().delay = seconds(1 + below(60));
        letter.phase = Phase::delayed;
        letter.hidden_until = core_.now + *messages.back().delay;
      }
      if (fifo_ && core_.now < accepted_[id] + 5min) continue;
      accepted_[id] = core_.now;
      queues_[source].push_back(letter);
    }
    ASSERT_TRUE(send(*core_.catalog().find(name(source)), messages, turn_ = {core_.now}));
  }

  void receive_some(Side side) {
    const ReceiveOptions options{1 + below(5), seconds(1 + below(30))};
    const auto got =
        core_.on(name(side), [&](Queue& queue, Turn& turn) { return receive(queue, options, turn); }).value();
    ASSERT_LE(got.size(), options.max_messages);
    const QueueId id = core_.catalog().find(name(side))->id;
    core_.settle();

    std::size_t killed = 0;
    for (const Browsed& arrived : core_.list(name(dead))) {
      const Letter* letter = find(source, body_of(arrived.snapshot));
      if (letter == nullptr || arrived.snapshot.message().death->reason != DeathReason::max_receives) continue;
      ASSERT_TRUE(side == source && exhausted(side, *letter) && letter->phase == Phase::visible) << letter->body;
      ASSERT_TRUE(ahead_of(side, *letter).empty()) << letter->body;
      kill(body_of(arrived.snapshot), DeathReason::max_receives);
      ++killed;
    }

    std::vector<const Letter*> delivered;
    const auto deliverable = [&](const Letter& letter) {
      return letter.phase == Phase::visible && std::ranges::all_of(ahead_of(side, letter), [&](auto* other) {
               return std::ranges::count(delivered, other) > 0;
             });
    };
    for (const Snapshot& snapshot : got) {
      Letter* letter = find(side, body_of(snapshot));
      ASSERT_TRUE(letter != nullptr && deliverable(*letter) && !exhausted(side, *letter)) << body_of(snapshot);
      if (!grouped_) {
        ASSERT_EQ(letter, &*std::ranges::find_if(queues_[side], deliverable)) << "oldest first";
      }
      letter->phase = Phase::in_flight;
      letter->hidden_until = core_.now + *options.visibility_timeout;
      letter->attempts.push_back({core_.now, ""});
      if (letter->attempts.size() > max_attempts_kept) letter->attempts.erase(letter->attempts.begin());
      ASSERT_EQ(snapshot.receive_count, ++letter->receives);
      delivered.push_back(letter);
      leases_.push_back({side, letter->body, ReceiptHandle{id, snapshot.sequence, letter->receives}.text(name(side)),
                         letter->receives, letter->redrives});
    }
    if (got.size() == options.max_messages || killed > 0) return;
    for (const Letter& letter : queues_[side])
      ASSERT_FALSE(deliverable(letter) && !exhausted(side, letter)) << letter.body << " was left";
  }

  void use_lease(bool deleting) {
    if (leases_.empty()) return;
    const Lease lease = leases_.rbegin()[static_cast<int>(below(std::min<std::size_t>(leases_.size(), 8)))];
    Letter* letter = find(lease.side, lease.body);
    if (letter != nullptr && letter->redrives != lease.redrives) letter = nullptr;
    const bool expired =
        letter != nullptr && fifo_ && (letter->phase != Phase::in_flight || letter->receives != lease.receives);
    if (deleting) {
      const auto deleted =
          core_.on(name(lease.side), [&](Queue& q, Turn& t) { return delete_message(q, lease.handle, t.now); });
      ASSERT_EQ(deleted.has_value(), !expired);
      if (letter != nullptr && !expired) take(lease.side, lease.body);
      return;
    }
    const seconds timeout(below(3) * 10);
    const Verdict verdict{"error " + std::to_string(below(100)), lease.side == source && below(5) == 0};
    const auto changed = core_.on(
        name(lease.side), [&](Queue& q, Turn& t) { return change_visibility(q, lease.handle, timeout, verdict, t); });
    ASSERT_EQ(changed.has_value(), letter != nullptr && !expired);
    if (!changed) return;
    if (const auto later = letter->receives - lease.receives; later < letter->attempts.size()) {
      letter->attempts.rbegin()[later].error = verdict.error;
    }
    letter->phase = Phase::in_flight;
    letter->hidden_until = core_.now + timeout;
    if (verdict.dead_letter) kill(lease.body, DeathReason::rejected);
  }

  void choose_dead_letter(bool redriving) {
    const auto listed = core_.list(name(dead));
    if (listed.empty()) return;
    const Snapshot& chosen = listed[below(listed.size())].snapshot;
    const std::string ref = ReceiptHandle{core_.catalog().find(name(dead))->id, chosen.sequence}.text(name(dead));
    Selection selection{.choices = {{.ref = ref}, {.ref = ref}}};
    ASSERT_TRUE(core_.on(name(dead), [&](Queue& queue, Turn& turn) {
      return redriving ? redrive(queue, selection, std::nullopt, turn) : discard(queue, selection, turn.now);
    }));
    ASSERT_EQ(selection.choices[0].error.has_value(), chosen.phase == Phase::in_flight);
    ASSERT_TRUE(selection.choices[1].error) << "the same message twice";
    if (selection.choices[0].error) return;
    redriving ? go_home(body_of(chosen), false) : (void)take(dead, body_of(chosen));
  }

  void run_move_task() {
    ASSERT_TRUE(start_move_task(*core_.catalog().find(name(dead)), {}, core_.now));
    std::size_t moved = 0;
    auto status = MoveTask::Status::completed;
    for (const Letter& listed : std::vector(queues_[dead])) {
      const Letter& letter = *find(dead, listed.body);
      if (letter.phase != Phase::visible) continue;
      if (!ahead_of(dead, letter).empty()) {
        status = MoveTask::Status::failed;
        continue;
      }
      go_home(listed.body, false);
      ++moved;
    }
    core_.settle();
    const MoveTask& task = core_.catalog().find(name(dead))->move_tasks.front();
    EXPECT_EQ(task.status, status);
    EXPECT_EQ(task.moved, moved);
  }

  void purge_one(Side side) {
    ASSERT_TRUE(purge(*core_.catalog().find(name(side)), core_.now));
    queues_[side].clear();
    if (side == source) accepted_.clear();
  }

  void follow_time() {
    for (const Side side : {source, dead}) {
      if (side == dead || policy_ != Policy::on_expiry) {
        std::erase_if(queues_[side], [&](const Letter& letter) { return letter.sent_at + retention <= core_.now; });
      }
      const auto listed = core_.list(name(side));
      for (Letter& letter : queues_[side]) {
        if (letter.phase == Phase::visible || letter.hidden_until > core_.now) continue;
        const bool backs_off =
            letter.phase == Phase::in_flight && policy_ == Policy::retry && side == source && !exhausted(side, letter);
        letter.phase = Phase::visible;
        const auto seen = std::ranges::find(listed, letter.body, [](const Browsed& b) { return body_of(b.snapshot); });
        if (!backs_off || seen == listed.end() || seen->snapshot.phase != Phase::delayed) continue;
        EXPECT_LE(seen->snapshot.hidden_until, letter.hidden_until + backoff.ceiling(letter.receives - 1));
        letter.phase = Phase::delayed;
        letter.hidden_until = seen->snapshot.hidden_until;
      }
    }
    if (policy_ == Policy::max_length) follow_overflow();
    if (policy_ == Policy::on_expiry) follow_expiry();
    if (policy_ == Policy::replay) follow_replay();
  }

  void follow_overflow() {
    const auto waiting = [](const Letter& letter) { return letter.phase != Phase::in_flight; };
    while (std::ranges::count_if(queues_[source], waiting) > static_cast<int>(max_length)) {
      kill(std::string(std::ranges::find_if(queues_[source], waiting)->body), DeathReason::overflow);
    }
  }

  void follow_expiry() {
    for (const Browsed& arrived : core_.list(name(dead))) {
      const Letter* letter = find(source, body_of(arrived.snapshot));
      if (letter == nullptr) continue;
      ASSERT_TRUE(letter->sent_at + retention <= core_.now && letter->phase != Phase::in_flight) << letter->body;
      kill(body_of(arrived.snapshot), DeathReason::expired);
    }
    for (const Letter& letter : queues_[source]) {
      EXPECT_GT(std::max(letter.sent_at + retention, letter.hidden_until) + 31s, core_.now)
          << letter.body << " outlived retention";
    }
  }

  void follow_replay() {
    for (const Browsed& arrived : core_.list(name(source))) {
      const Letter* letter = find(dead, body_of(arrived.snapshot));
      if (letter == nullptr) continue;
      ASSERT_TRUE(letter->replays < replay_attempts && letter->phase == Phase::visible) << letter->body;
      ASSERT_TRUE(ahead_of(dead, *letter).empty()) << letter->body;
      go_home(body_of(arrived.snapshot), true);
    }
    // One that was held up goes when its segment is next looked at, within a second.
    if (std::exchange(last_looked_, core_.now) + 1s > core_.now) return;
    for (const Letter& letter : queues_[dead]) {
      const bool free =
          letter.replays < replay_attempts && letter.phase == Phase::visible && ahead_of(dead, letter).empty();
      if (!free || fifo_) continue;
      EXPECT_GT(letter.died_at + backoff.ceiling(letter.replays), core_.now) << letter.body << " was not replayed";
    }
  }

  void compare(Side side) {
    const auto listed = core_.list(name(side));
    ASSERT_EQ(listed.size(), queues_[side].size()) << name(side).name();
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const Snapshot& snapshot = listed[i].snapshot;
      const Message message = snapshot.message();
      const Letter& letter = queues_[side][i];
      ASSERT_EQ(body_of(snapshot), letter.body);
      ASSERT_EQ(
          std::tie(snapshot.phase, snapshot.receive_count, snapshot.sent_at, message.redrives, message.replays,
                   listed[i].attempts),
          std::tie(letter.phase, letter.receives, letter.sent_at, letter.redrives, letter.replays, letter.attempts))
          << letter.body;
      ASSERT_TRUE(letter.phase == Phase::visible || snapshot.hidden_until == letter.hidden_until) << letter.body;
      ASSERT_EQ(message.death.has_value(), letter.reason.has_value());
      if (!message.death) continue;
      ASSERT_EQ(std::tie(message.death->reason, message.death->died_at, message.death->attempts),
                std::tie(*letter.reason, letter.died_at, letter.fatal_attempts));
    }
    // A closed segment may count its expired messages for a little longer.
    Queue& queue = *core_.catalog().find(name(side));
    const Depth depth = depth_of(queue, core_.now);
    ASSERT_GE(depth.total(), listed.size());
    if (queue.backlog.closed().first()) return;
    const auto count = [&](Phase phase) -> std::uint64_t {
      return std::ranges::count(queues_[side], phase, &Letter::phase);
    };
    ASSERT_EQ(depth, (Depth{count(Phase::visible), count(Phase::in_flight), count(Phase::delayed)}));
  }

  std::mt19937 random_;
  bool fifo_;
  bool grouped_;
  Policy policy_;
  TestCatalog core_;
  Turn turn_;
  std::array<std::vector<Letter>, 2> queues_;
  std::map<std::string, Timestamp> accepted_;
  std::vector<Lease> leases_;
  std::size_t sent_ = 0;
  Timestamp last_looked_;
};

class CoreAgainstModel : public testing::TestWithParam<std::tuple<bool, Policy>> {};

TEST_P(CoreAgainstModel, AgreesAfterEveryStep) {
  const auto [fifo, policy] = GetParam();
  const char* wanted = std::getenv("NIXIE_TEST_SEEDS");
  const std::uint32_t seeds = wanted != nullptr ? std::stoul(wanted) : 6;
  std::size_t deaths = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    Model model(seed, fifo, policy);
    for (int step = 0; step < 400; ++step) {
      model.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
    model.finish();
    deaths += model.deaths;
  }
  EXPECT_GT(deaths, seeds * 5);
}

INSTANTIATE_TEST_SUITE_P(Queues, CoreAgainstModel,
                         testing::Combine(testing::Bool(), testing::Values(Policy::none, Policy::retry, Policy::replay,
                                                                           Policy::on_expiry, Policy::max_length)));

}  // namespace
}  // namespace nixie::queue
