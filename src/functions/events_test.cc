#include "functions/events.h"

#include <random>
#include <set>

#include <gtest/gtest.h>

#include "base/pack.h"
#include "functions/registry.h"
#include "queue/advance.h"
#include "queue/test_catalog.h"

namespace nixie::functions {
namespace {

using namespace std::chrono_literals;
using queue::Queue;
using queue::QueueName;
using queue::Turn;

QueueName queue_named(std::string_view name) {
  return {"us-east-1", "1", name};
}

Function new_function() {
  Function function{{}, queue::QueueId{7}, Address::parse("worker", "us-east-1", "1")->function};
  const Settings settings{.runtime = "provided", .role = "r", .dead_letter_target = queue_named("dead").arn()};
  function.versions[0] =
      std::make_shared<const Version>(Version{.settings = settings, .code = {"hash", 3}, .revision = "r0"});
  function.event_policies["$LATEST"] = {.on_success = queue_named("done").arn(),
                                        .on_failure = queue_named("failed").arn()};
  return function;
}

// A function's events, run by a seeded stand-in for its workers.
class EventWorld {
 public:
  explicit EventWorld(unsigned seed, const queue::Limits& limits = queue::tiny_limits())
      : random_(seed), world_(limits) {
    restart();
    EXPECT_TRUE(registry().create(new_function(), "zip", world_.now));
    world_.commit();
  }

  void act() {
    const auto choice = random_() % 20;
    if (choice < 4) return submit();
    if (choice < 9) return take();
    if (choice < 16) return finish();
    if (choice < 18) return world_.settle();
    if (choice < 19) return pass(std::chrono::seconds(random_() % 200));
    world_.commit();
    restart();
  }

  void create(std::string_view name) {
    world_.create(queue_named(name));
    world_.commit();
  }

  void submit() {
    const std::string& event = *submitted.insert(fmt::format(R"({{"n": {}}})", submitted.size()));
    Turn turn{world_.now};
    EXPECT_TRUE(submit_event(*registry().find(name_), *world_.catalog().find(name_), "", event, turn));
  }

  void take() {
    const std::size_t most = 1 + random_() % 4;
    const auto handout = world_.on(name_, [&](Queue& events, Turn& turn) {
      return take_events(*registry().find(name_), events, most, running_.size(), turn);
    });
    running_.insert(running_.end(), handout.value().events.begin(), handout.value().events.end());
  }

  void commit() { world_.commit(); }

  std::multiset<std::string> running() {
    std::multiset<std::string> payloads;
    for (const Event& event : running_) payloads.emplace(event.payload);
    return payloads;
  }

  void run_to_the_end() {
    for (int round = 0; round < 2000 && waiting() > 0; ++round) {
      take();
      while (!running_.empty()) finish();
      world_.settle();
      pass(5min);
    }
    EXPECT_EQ(waiting(), 0U);
  }

  // The events that a queue holds, bare or in records.
  std::multiset<std::string> events_in(std::string_view name) {
    std::multiset<std::string> events;
    for (const queue::Browsed& message : world_.list(queue_named(name))) {
      const std::string body = queue::body_of(message.snapshot);
      events.emplace(event_in_record(body, name_).value_or(body));
    }
    return events;
  }

  std::multiset<std::string> submitted;
  std::multiset<std::string> succeeded;
  std::map<std::string, int> failures;

 private:
  Registry& registry() { return world_.catalog().annex<Registry>(); }
  std::size_t waiting() { return depth_of(*world_.catalog().find(name_), world_.now).total(); }
  void pass(Duration time) { world_.now += time; }

  void restart() {
    world_.furnish([](queue::Catalog& catalog) { catalog.add_annex<Registry>(); });
    running_.clear();
  }

  void finish() {
    if (running_.empty()) return;
    std::swap(running_[random_() % running_.size()], running_.back());
    const Event event = std::move(running_.back());
    running_.pop_back();
    const auto luck = random_() % 8;
    const Completion completion = luck == 0  ? Completion()
                                  : luck < 3 ? Completion{Completion::Kind::success, "1"}
                                             : Completion::error("Error", "no");
    if (completion.kind == Completion::Kind::success) succeeded.emplace(event.payload);
    if (completion.kind == Completion::Kind::function_error) ++failures[std::string(event.payload)];
    EXPECT_TRUE(world_.on(name_, [&](Queue& events, Turn& turn) {
      return finish_event(*registry().find(name_), events, event, completion, turn);
    }));
  }

  std::mt19937 random_;
  queue::TestCatalog world_;
  QueueName name_ = new_function().name;
  std::vector<Event> running_;
};

TEST(Events, EachEndsInExactlyOnePlaceThroughRestartsAndMissingTargets) {
  std::size_t exhausted = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    EventWorld world(seed);
    for (const char* target : {"done", "dead", "failed"}) {
      for (int step = 0; step < 100; ++step) world.act();
      world.create(target);
    }
    world.run_to_the_end();
    std::multiset<std::string> ended = world.events_in("dead");
    EXPECT_EQ(world.events_in("failed"), ended);
    EXPECT_EQ(world.events_in("done"), world.succeeded);
    for (const std::string& event : ended) exhausted += world.failures[event] == 3 ? 1 : 0;
    ended.insert(world.succeeded.begin(), world.succeeded.end());
    EXPECT_EQ(ended, world.submitted);
  }
  EXPECT_GT(exhausted, 100U);
}

TEST(Events, ADeepBacklogRunsWholeThoughItIsNotCached) {
  EventWorld world(1, queue::Limits());
  for (int event = 0; event < 3000; ++event) {
    world.submit();
    if (event % 100 == 0) world.commit();
  }
  for (int round = 0; round < 2000; ++round) world.take();
  EXPECT_EQ(world.running(), world.submitted);
}

TEST(Functions, TravelToAnotherMachineWhole) {
  Function function = new_function();
  function.reserved_concurrency = 2;
  ASSERT_TRUE(function.publish("first", "r1", from_epoch_millis(1'800'000'000'123)));
  ASSERT_TRUE(function.put_alias("live", {.version = "1"}));
  const auto arrived = unpacked<std::optional<Function>>(packed(std::optional(function))).value();
  EXPECT_EQ(arrived.id, function.id);
  EXPECT_EQ(arrived.name, function.name);
  EXPECT_EQ(arrived.reserved_concurrency, 2);
  EXPECT_EQ(arrived.resolve("live")->settings, function.resolve("live")->settings);
  EXPECT_EQ(arrived.resolve("live")->code, function.latest().code);
  EXPECT_EQ(arrived.resolve("live")->modified_at, function.resolve("live")->modified_at);
}

}  // namespace
}  // namespace nixie::functions
