#include "demo/incident.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <limits>
#include <random>

#include "alarm/watch.h"
#include "aws/arn.h"
#include "aws/encode.h"
#include "base/digest.h"
#include "demo/resources.h"
#include "queue/acknowledge.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "queue/receipt_handle.h"
#include "queue/receive.h"
#include "queue/send.h"
#include "topic/topics.h"

namespace nixie::demo {
namespace {

using namespace std::chrono_literals;
using queue::Outcome;
using queue::QueueName;

constexpr std::string_view region = "us-east-1";
constexpr int rounds = 62;
constexpr auto round_length = 30s;
constexpr int deploy_round = 12;
constexpr int rollback_round = 44;

// The share of all failures that come before a round: a trickle, a surge as the deploy spreads, and a tail.
double share_before(int round) {
  const auto sum_to = [](int end) {
    double sum = 0;
    for (int i = 0; i < end; ++i) {
      const double surge =
          std::clamp((i - deploy_round) / 7.0, 0.0, 1.0) * std::pow(0.75, std::max(0, i - rollback_round));
      sum += 0.015 + surge * (1 + 0.12 * std::sin(i / 3.0) + 0.06 * std::sin(i * 2.0));
    }
    return sum;
  };
  return sum_to(round) / sum_to(rounds);
}

struct Feed {
  std::string_view name;
  std::string_view dead_letter_queue;
  int failures;
  bool through_topic;  // a quarter of its messages come in SNS envelopes
};

constexpr std::array feeds{Feed{"orders", "checkout-dlq", 2500, false}, Feed{"billing", "checkout-dlq", 2000, true},
                           Feed{"shipments.fifo", "shipments-dlq.fifo", 500, false}};

struct Notification {
  std::string id;
  std::string topic_arn;
  std::string message;

  void describe(auto& field) {
    field("Type", std::string_view("Notification"));
    field("MessageId", id);
    field("TopicArn", topic_arn);
    field("Message", message);
  }
};

// What the made-up consumer reports for a body. The tenant's calls hang, so nothing is reported for those.
std::string error_for(std::string_view body) {
  const std::string_view order = body.substr(body.find_first_of("0123456789", body.find("order_id")), 16);
  if (body.contains("exprss")) return fmt::format("ValueError: unknown mode 'exprss' in order {}", order);
  if (body.contains(":null")) return fmt::format("TypeError: amount of order {} is None, expected a number", order);
  return "";
}

// The shard's own shipments would land in the present. Both ends are in this catalog and are stored in one batch, so
// there is no commit to wait for. Returns whether there were any.
bool land_parcels(queue::Catalog& catalog, Timestamp now) {
  queue::Outbox& outbox = catalog.commons().outbox;
  outbox.flush();
  const auto shipments = outbox.take_shipments(std::numeric_limits<std::uint64_t>::max());
  for (const queue::Shipment& shipment : shipments) catalog.settle(shipment.lane, catalog.accept(shipment, now), now);
  return !shipments.empty();
}

class Incident {
 public:
  explicit Incident(std::string_view account) : account_(account) {}

  // All in one turn of the shard, so that nothing of the present comes between the events of the past.
  Outcome<shard::Next> run(queue::Catalog& catalog, queue::Turn& turn) {
    const Timestamp start = alarm::floor_to(turn.now, round_length) - rounds * round_length;
    turn.now = start;
    NIXIE_TRY(set_stage(catalog, turn));
    for (int round = 0; round < rounds; ++round) {
      turn.now = start + round * round_length;
      for (const Feed& feed : feeds) NIXIE_TRY(play(catalog, feed, round, turn));
      if (round == 0) NIXIE_TRY(raise_alarms(catalog, turn));
      catalog.annex<alarm::Watch>().metrics().record(turn.now);
    }
    return shard::Next();
  }

 private:
  [[nodiscard]] QueueName name_of(std::string_view name) const { return {region, account_, name}; }

  std::string_view any_of(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  [[nodiscard]] std::string topic_arn(std::string_view name) const {
    return aws::arn_of("sns", region, account_, name);
  }

  aws::Result<> set_stage(queue::Catalog& catalog, queue::Turn& turn) {
    for (const Feed& feed : feeds) NIXIE_TRY(create(catalog, feed, turn.now));
    catalog.annex<topic::Topics>().adopt(signer_);
    NIXIE_TRY(create_queue(catalog, name_of("pager"), {}, turn.now));
    NIXIE_TRY(create_topic(catalog, topic_arn("on-call"), name_of("pager"), turn));
    return create_topic(catalog, topic_arn("checkout"), name_of("billing"), turn);
  }

  aws::Result<> create(queue::Catalog& catalog, const Feed& feed, Timestamp now) {
    const QueueName target = name_of(feed.dead_letter_queue);
    const std::string policy = fmt::format(R"({{"deadLetterTargetArn":"{}","maxReceiveCount":3}})", target.arn());
    NIXIE_TRY(create_queue(catalog, target, {{"MessageRetentionPeriod", "1209600"}}, now));
    return create_queue(catalog, name_of(feed.name), {{"RedrivePolicy", policy}}, now);
  }

  aws::Result<> raise_alarms(queue::Catalog& catalog, queue::Turn& turn) const {
    for (const char* name : {"checkout-dlq", "shipments-dlq.fifo"}) {
      NIXIE_TRY(raise_alarm(catalog, name_of(name), topic_arn("on-call"), turn));
    }
    return {};
  }

  Outcome<> play(queue::Catalog& catalog, const Feed& feed, int round, queue::Turn& turn) {
    queue::Queue& queue = *catalog.find(name_of(feed.name));
    const auto failures_before = [&](int end) { return std::lround(feed.failures * share_before(end)); };
    for (auto left = failures_before(round + 1) - failures_before(round); left > 0; --left) {
      NIXIE_TRY(produce(queue, feed, turn));
    }
    // A FIFO group waits for its dead letters to land.
    NIXIE_TRY(consume(queue, turn));
    while (land_parcels(catalog, turn.now)) NIXIE_TRY(consume(queue, turn));
    return {};
  }

  aws::Result<> produce(queue::Queue& queue, const Feed& feed, queue::Turn& turn) {
    const auto fault = random_() % 100;
    const std::string id = std::to_string(next_order_ += 1 + random_() % 7);
    const std::string_view tenant = fault >= 85 ? "initech" : any_of({"acme", "globex", "hooli", "umbrella", "wonka"});
    const std::string_view mode = fault < 60 ? "exprss" : any_of({"standard", "express", "pickup"});
    const std::string amount =
        fault >= 60 && fault < 85 ? "null" : fmt::format("{:.2f}", static_cast<double>(random_() % 20'000) / 100);
    std::string body = fmt::format(R"({{"order_id":{},"tenant":"{}","mode":"{}","amount":{},"currency":"{}"}})", id,
                                   tenant, mode, amount, any_of({"EUR", "USD", "GBP"}));
    if (feed.through_topic && random_() % 4 == 0) {
      Notification envelope{Uuid::random().text(), topic_arn("checkout"), std::exchange(body, {})};
      aws::encode(*aws::make_json_writer(body), "", envelope);
    }
    const std::string_view group = queue.config.fifo ? any_of({"berlin", "lagos", "lima", "osaka", "perth"}) : "";
    const Digest<16> digest = md5(body);
    queue::Content content{.group_id = group,
                           .deduplication_id = queue.config.fifo ? id : std::string_view(),
                           .body_md5 = digest.view(),
                           .body = body};
    if (random_() % 5 == 0) content.attributes.push_back({"signature", "Binary", std::string(digest.view())});
    const queue::Outgoing message{content.encode(), body.size()};
    NIXIE_TRY(send(queue, {&message, 1}, turn));
    return {};
  }

  static Outcome<> consume(queue::Queue& queue, queue::Turn& turn) {
    while (true) {
      turn.now += 150ms;
      const auto messages = receive(queue, {aws::max_batch_entries}, turn);
      NIXIE_TRY(messages);
      if (messages->empty()) return {};
      for (const queue::Snapshot& message : *messages) {
        const std::string handle =
            queue::ReceiptHandle{queue.id, message.sequence, message.receive_count}.text(queue.name);
        const queue::Verdict verdict{error_for(queue::Content::decode(message.message().content).body)};
        NIXIE_TRY(change_visibility(queue, handle, 0s, verdict, turn));
      }
    }
  }

  std::string account_;
  topic::Signer signer_ = topic::Signer::generate();
  std::minstd_rand random_;                           // unseeded, so that every demo has the same counts
  std::uint64_t next_order_ = 9'007'199'254'740'992;  // past what a double holds
};

}  // namespace

Fallible<> stage_incident(shard::Shard& shard, std::string_view account) {
  Incident incident(account);
  std::promise<aws::Result<>> staged;
  auto outcome = staged.get_future();
  auto job = std::make_unique<shard::Job>();
  job->run = [&](queue::Catalog& catalog, queue::Turn& turn) { return incident.run(catalog, turn); };
  job->done = [staged = std::move(staged)](aws::Result<> result) mutable { staged.set_value(std::move(result)); };
  shard.submit(std::move(job));
  if (const auto result = outcome.get(); !result) return failure("cannot stage the demo: {}", result.error().message);
  return {};
}

std::string introduction(std::string_view dlq, std::string_view url) {
  return fmt::format(R"(
A bad deploy has filled checkout-dlq and shipments-dlq.fifo. Sort it out in a browser:

  {1}/console/

or in another terminal:

  export AWS_ENDPOINT_URL={1} AWS_REGION={2} AWS_ACCESS_KEY_ID=demo AWS_SECRET_ACCESS_KEY=demo
  {0} ls
  {0} why checkout-dlq
  {0} redrive checkout-dlq --where '.body.mode == "exprss"' --edit '.body.mode = "express"' --rate 1000
)",
                     dlq, url, region);
}

}  // namespace nixie::demo
