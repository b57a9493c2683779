#include "alarm/watch.h"

#include <gtest/gtest.h>

#include "alarm/notice.h"
#include "queue/advance.h"
#include "queue/receive.h"
#include "queue/test_catalog.h"

namespace nixie::alarm {
namespace {

using namespace std::chrono_literals;

const queue::QueueName jobs("us-east-1", "0", "jobs");
const queue::QueueName dead("us-east-1", "0", "dead");
const std::string topic = "arn:aws:sns:us-east-1:0:alerts";

Definition definition_on(const std::string& metric, const std::string& name = "alarm") {
  Config config{.name = name,
                .alarm_actions = {topic},
                .metric = {"AWS/SQS", metric, {{"QueueName", "dead"}}},
                .statistic = "Maximum",
                .period = 10,
                .evaluation_periods = 1,
                .threshold = 0,
                .comparison = "GreaterThanThreshold"};
  return Definition::of("us-east-1", "0", config).value();
}

struct WatchTest : testing::Test {
  WatchTest() {
    restart();
    world.create(dead);
    world.create(jobs,
                 {{"RedrivePolicy", fmt::format(R"({{"deadLetterTargetArn":"{}","maxReceiveCount":1}})", dead.arn())}});
    pass(0s);
  }

  Watch& watch() { return world.catalog().annex<Watch>(); }

  // Loses all that is not committed.
  void restart() {
    world.furnish([](queue::Catalog& catalog) { catalog.add_annex<Watch>(); });
  }

  void pass(Duration time) {
    world.now += time;
    while (world.catalog().next_annex_upkeep() <= world.now) world.catalog().keep_up_annexes(world.now);
    world.settle();
  }

  void send(int count) {
    const std::vector messages(count, queue::outgoing("body"));
    world
        .on(jobs,
            [&](queue::Queue& queue, queue::Turn& turn) -> queue::Outcome<> {
              NIXIE_TRY(queue::send(queue, messages, turn));
              return {};
            })
        .value();
    world.commit();
  }

  void exhaust() {
    while (depth_of(*world.catalog().find(jobs), world.now).total() > 0) {
      world.on(jobs, [](queue::Queue& queue, queue::Turn& turn) { return receive(queue, {10, 0s}, turn); }).value();
      world.settle();
    }
  }

  std::ptrdiff_t alerts() {
    return std::ranges::count(watch().journal().items(), Journal::Kind::action, &Journal::Item::kind);
  }

  queue::TestCatalog world{queue::tiny_limits()};
};

TEST_F(WatchTest, EachDeathAlertsOnceWhereverTheServerStopsAndForHoweverLong) {
  watch().put(definition_on("NumberOfDeadLetterArrivals"), queue::QueueId{1}, {}, world.now).value();
  int deaths = 0;
  for (const Duration running : {0s, 3s, 10s, 20s}) {
    for (const Duration stopped : {0s, 7s, 25s, 3600s}) {
      send(1);
      exhaust();
      pass(running);
      // Judged, but not stored.
      world.now += stopped;
      world.catalog().keep_up_annexes(world.now);
      restart();
      pass(0s);
      pass(31s);
      ASSERT_EQ(alerts(), ++deaths) << running.count() << " " << stopped.count();
    }
  }
}

TEST_F(WatchTest, IdleQueuesWriteNothingEvenWithOldMessages) {
  watch().put(definition_on("ApproximateAgeOfOldestMessage"), queue::QueueId{1}, {}, world.now).value();
  send(1);
  exhaust();
  for (int i = 0; i < 3; ++i) pass(step);
  const auto before = world.records();
  for (int i = 0; i < 100; ++i) pass(step);
  EXPECT_TRUE(world.records() == before);
  EXPECT_EQ(alerts(), 1);
}

TEST_F(WatchTest, DeadLettersThatAreNotInMemoryAgeFromTheirMove) {
  send(40);
  pass(1h);
  exhaust();
  const Timestamp moved = world.now;
  queue::Backlog& backlog = world.catalog().find(dead)->backlog;
  backlog.shrink(0);
  ASSERT_EQ(backlog.closed().first(), backlog.segment_numbers().front());
  world.commit();
  restart();
  EXPECT_EQ(world.catalog().find(dead)->backlog.oldest_arrival(), moved);
}

TEST_F(WatchTest, NoAlarmIsJudgedUntilEveryQueueHasBeenSampled) {
  watch().put(definition_on("ApproximateNumberOfMessagesVisible"), queue::QueueId{1}, {}, world.now).value();
  send(1);
  exhaust();
  for (int i = 0; i < 1000; ++i) world.create({"us-east-1", "0", std::to_string(i)});
  pass(step);
  EXPECT_EQ(alerts(), 1);
}

TEST_F(WatchTest, AQueueDeletedJustBeforeAStopLeavesNoHistory) {
  send(1);
  pass(step);
  ASSERT_GT(watch().metrics().points(), 0);
  world.catalog().erase(*world.catalog().find(jobs), world.now);
  world.commit();
  restart();
  EXPECT_EQ(watch().metrics().points(), 0);
}

TEST_F(WatchTest, CustomMetricsStopAtTheirLimit) {
  std::vector<Datum> data;
  data.reserve(Metrics::max_custom_series);
  for (std::size_t i = 0; i < Metrics::max_custom_series; ++i)
    data.push_back({{std::to_string(i)}, "None", {}, Tally::of(1)});
  ASSERT_TRUE(watch().metrics().put(data, world.now));
  EXPECT_TRUE(watch().metrics().put(std::span(data).first(1), world.now));
  data[0].unit = "Count";
  EXPECT_EQ(watch().metrics().put(std::span(data).first(1), world.now).error().code,
            aws::Code::cloudwatch_limit_exceeded);
}

TEST(Notice, ASubjectFitsSnsWhateverTheName) {
  std::string name;
  for (int i = 0; i < 255; ++i) {
    const Alarm alarm{definition_on("m", name += "é")};
    const std::string notice = notice_for(queue::stored_queue_name(topic), alarm, {});
    const std::string subject = queue::Content::decode(notice).attributes.back().value;
    ASSERT_TRUE(subject.size() < 100 && aws::is_message_text(subject) &&
                subject.ends_with("\" in US East (N. Virginia)"));
  }
}

TEST(Journal, DropsItsOldestItemsForRoomAndForAge) {
  Changes changes;
  Journal journal(changes, 10'000);
  for (int i = 0; i < 100; ++i) journal.add({.time = Timestamp(std::chrono::days(i)), .data = std::string(1000, 'x')});
  EXPECT_EQ(journal.items().size(), 8);
  journal.forget_expired(Timestamp(std::chrono::days(128)));
  EXPECT_EQ(journal.items().front().number, 99);
  EXPECT_EQ(std::ranges::count(changes, Changes::Kind::erase, &Changes::Change::kind), 98);
}

}  // namespace
}  // namespace nixie::alarm
