#include "topic/fan_out.h"

#include <map>
#include <random>

#include <gtest/gtest.h>

#include "base/digest.h"
#include "queue/test_catalog.h"
#include "topic/annex.h"
#include "topic/subscribe.h"

namespace nixie::topic {
namespace {

using queue::Catalog;

constexpr Timestamp now = from_epoch_millis(1'800'000'000'000);

QueueName queue_named(std::string_view name) {
  return {"us-east-1", "000000000000", name};
}

// A catalog and its store. What has not been committed is lost in a crash.
struct Machine {
  std::map<Key, Bytes> records;
  std::unique_ptr<Catalog> catalog;

  Machine() { crash(); }

  void crash() {
    catalog = std::make_unique<Catalog>(queue::Limits());
    catalog->add_annex<TopicAnnex>();
    catalog->load([&](const KeyRange& range, const auto& visit) {
      std::ranges::for_each(queue::records_in(records, range), visit);
    });
    committed = 0;
  }

  void commit() {
    committed = catalog->commons().batch;
    queue::apply_changes(catalog->take_changes(now), records);
  }

  void create(std::string_view name, std::size_t max_bytes) const {
    ASSERT_TRUE(catalog->create(QueueId{hash64(name)}, queue_named(name), {.max_message_bytes = max_bytes}, now));
  }

  [[nodiscard]] std::vector<std::string> bodies(std::string_view name) const {
    std::vector<std::string> all;
    for (const auto& message : queue::TestCatalog({}, records).list(queue_named(name))) {
      all.push_back(queue::body_of(message.snapshot));
    }
    return all;
  }

  std::uint64_t committed = 0;
};

// A topic and the queue `near` on one machine; `far` and the dead-letter queues on another.
class World {
 public:
  explicit World(std::uint64_t seed) : random_(seed) {
    static const Signer signer = Signer::generate();
    topics().adopt(signer);
    Topic& topic = **topics().create(QueueId{1}, name_);
    home.create("near", 1024);
    away.create("far", 1024);
    for (const std::string name : {"near", "far", "missing"}) {
      away.create(name + "-dlq", 1024);
      const std::string redrive = R"({"deadLetterTargetArn":")" + queue_named(name + "-dlq").arn() + R"("})";
      const Application application{.endpoint = queue_named(name).arn(),
                                    .attributes = {{"RawMessageDelivery", "true"}, {"RedrivePolicy", redrive}}};
      queue::Turn turn{now};
      EXPECT_TRUE(subscribe(topics(), topic, application, name, turn));
    }
    home.commit();
    away.commit();
  }

  void step() {
    const auto choice = random_() % 10;
    if (choice < 5) publish_one();
    if (choice == 5 || choice == 6) commit_home();
    if (choice == 7 || choice == 8) ship(true);
    if (choice == 9 && random_() % 2 == 0) {
      home.crash();
      unacknowledged_.clear();
    }
  }

  // Ends every subscription while a message is on its way, and forgets all that is not stored.
  void publish_and_unsubscribe() {
    publish_one();
    while (!topic().subscriptions.empty()) topics().erase(*topic().subscriptions.back(), now);
    commit_home();
    home.crash();
  }

  void publish_and_delete_topic() {
    publish_one();
    queue::Turn turn{now};
    ASSERT_TRUE(delete_topic(topics(), topic(), now, turn).value());
    commit_home();
  }

  [[nodiscard]] bool keeps_no_subscription() const {
    return queue::records_in(home.records, range_of(queue::RecordType::subscription)).empty() &&
           queue::records_in(home.records, range_of(queue::RecordType::lane)).empty();
  }

  [[nodiscard]] const QueueName& name() const { return name_; }
  [[nodiscard]] Topics& topics() const { return home.catalog->annex<Topics>(); }
  [[nodiscard]] Topic& topic() const { return *topics().find(name_); }

  void finish() {
    for (commit_home(); !home.catalog->commons().outbox.idle(); commit_home()) ship(false);
  }

  Machine home;
  Machine away;
  std::vector<std::string> acknowledged;

 private:
  void publish_one() {
    const std::string& text =
        unacknowledged_.emplace_back(std::to_string(++count_) + std::string(random_() % 4 == 0 ? 1024 : 0, ' '));
    std::vector<Publication> publications{{.versions = {{text}}, .size = text.size()}};
    queue::Turn turn{now};
    ASSERT_FALSE(publish(topics(), topic(), publications, turn).value());
  }

  void commit_home() {
    home.commit();
    acknowledged.insert(acknowledged.end(), unacknowledged_.begin(), unacknowledged_.end());
    unacknowledged_.clear();
  }

  // With faults, the far end may crash before its commit, and any receipt may be lost.
  void ship(bool faults) {
    queue::Outbox& outbox = home.catalog->commons().outbox;
    for (const queue::Shipment& shipment : outbox.take_shipments(home.committed)) {
      const bool near = shipment.lane.target.name() == "near";
      const queue::Receipt receipt = (near ? home : away).catalog->accept(shipment, now);
      const auto fault = faults ? random_() % 4 : 3;
      if (fault == 0) away.crash();
      near ? commit_home() : away.commit();
      if (fault == 1) away.crash();
      fault <= 1 ? outbox.reopen(shipment.lane) : home.catalog->settle(shipment.lane, receipt, now);
    }
  }

  const QueueName name_ = *QueueName::of_resource("arn:aws:sns:us-east-1:000000000000:events");
  std::mt19937_64 random_;
  std::vector<std::string> unacknowledged_;
  int count_ = 0;
};

TEST(FanOut, EachMessageReachesEachQueueOrItsDeadLetterQueueOnceAndInOrder) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    for (int step = 0; step < 150; ++step) world.step();
    world.finish();
    std::vector<std::string> small;
    std::vector<std::string> large;
    for (const std::string& text : world.acknowledged) (text.size() > 1024 ? large : small).push_back(text);
    ASSERT_FALSE(small.empty() || large.empty());
    ASSERT_EQ(world.home.bodies("near"), small);
    ASSERT_EQ(world.away.bodies("far"), small);
    ASSERT_EQ(world.away.bodies("near-dlq"), large);
    ASSERT_EQ(world.away.bodies("far-dlq"), large);
    ASSERT_EQ(world.away.bodies("missing-dlq"), world.acknowledged);

    world.home.catalog->clear(now);
    world.finish();
    for (const auto& [key, value] : world.home.records)
      ASSERT_TRUE(key.bytes[0] == 't' || key.bytes[0] == 'K') << key.bytes[0];
  }
}

TEST(FanOut, AMessageRefusedAfterItsSubscriptionEndedGoesToTheDeadLetterQueue) {
  World world(0);
  world.publish_and_unsubscribe();
  EXPECT_TRUE(world.topics().all_subscriptions().empty());
  EXPECT_TRUE(world.topic().subscriptions.empty());
  world.finish();
  EXPECT_EQ(world.away.bodies("missing-dlq"), world.acknowledged);
  EXPECT_TRUE(world.keeps_no_subscription());
}

TEST(FanOut, WhatArrivesAtATopicIsSignedInChoresBeforeAnyOfItIsSent) {
  World world(0);
  Catalog& catalog = *world.home.catalog;
  world.home.create("signed", 1 << 20);
  queue::Turn turn{now};
  ASSERT_TRUE(subscribe(world.topics(), world.topic(), {.endpoint = queue_named("signed").arn()}, "signed", turn));
  queue::Outbox& outbox = world.away.catalog->commons().outbox;
  const std::string content = queue::Content{.body = "alarm"}.encode_with_digest();
  for (int i = 0; i < 10; ++i) {
    outbox.add({QueueId{2}, world.topic().name}, queue::Errand::notification, {.message = {.content = content}});
  }
  world.away.commit();
  const queue::Shipment shipment = outbox.take_shipments(world.away.committed).at(0);

  int chores = 0;
  for (queue::Outcome<> ready; !(ready = catalog.prepare(shipment, turn)); ++chores) {
    std::get<queue::Need>(ready.error()).chore();
  }
  EXPECT_EQ(chores, 3);
  world.home.commit();
  EXPECT_TRUE(world.home.bodies("signed").empty());

  // Were it to sign now, the link to the certificate would have this address.
  world.topics().base_url = "http://later";
  EXPECT_TRUE(catalog.accept(shipment, now, turn.prepared).landed);
  world.home.commit();
  const auto bodies = world.home.bodies("signed");
  ASSERT_EQ(bodies.size(), 10);
  for (const std::string& body : bodies) EXPECT_TRUE(Envelope::of_json(body).certificate_url->starts_with("/"));
}

TEST(FanOut, AMessageRefusedAfterItsTopicWasDeletedGoesToTheDeadLetterQueue) {
  for (const bool unsubscribed : {false, true}) {
    for (const bool crashes : {false, true}) {
      SCOPED_TRACE(fmt::format("unsubscribed: {}, crashes: {}", unsubscribed, crashes));
      World world(0);
      if (unsubscribed) world.publish_and_unsubscribe();
      world.publish_and_delete_topic();
      if (crashes) world.home.crash();
      world.finish();
      EXPECT_EQ(world.away.bodies("missing-dlq"), std::vector{world.acknowledged.front()});
      EXPECT_TRUE(world.keeps_no_subscription());
    }
  }
}

TEST(FanOut, ANewTopicIsNotChargedWithTheFailuresOfADeletedOneOfItsName) {
  World world(0);
  world.publish_and_delete_topic();
  ASSERT_TRUE(world.topics().create(QueueId{2}, world.name()));
  world.finish();
  EXPECT_EQ(world.away.bodies("missing-dlq"), world.acknowledged);
  EXPECT_TRUE(world.home.catalog->commons().meters.of(world.name()).readings.empty());
}

TEST(FanOut, AResetSendsNoDeadLetters) {
  World world(0);
  world.publish_and_delete_topic();
  world.home.catalog->clear(now);
  world.finish();
  EXPECT_TRUE(world.away.bodies("missing-dlq").empty());
  EXPECT_TRUE(world.keeps_no_subscription());
}

}  // namespace
}  // namespace nixie::topic
