#include "demo/incident.h"

#include <array>
#include <future>
#include <random>

#include "aws/encode.h"
#include "base/digest.h"
#include "queue/acknowledge.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "queue/receipt_handle.h"
#include "queue/receive.h"
#include "queue/send.h"

namespace nixie::demo {
namespace {

using namespace std::chrono_literals;
using queue::Outcome;
using queue::QueueName;

constexpr std::string_view region = "us-east-1";
constexpr int rounds = 100;
constexpr auto round_length = 18s;

struct Feed {
  std::string_view name;
  std::string_view dead_letter_queue;
  int failures_per_round;
  bool through_topic;  // a quarter of its messages come in SNS envelopes
};

constexpr std::array feeds{Feed{"orders", "checkout-dlq", 25, false}, Feed{"billing", "checkout-dlq", 20, true},
                           Feed{"shipments.fifo", "shipments-dlq.fifo", 5, false}};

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

class Incident {
 public:
  explicit Incident(std::string_view account) : account_(account) {}

  // One round a run, because a FIFO group waits for its dead letters to land.
  Outcome<shard::Next> run(queue::Catalog& catalog, queue::Turn& turn) {
    if (round_ == 0) start_ = turn.now - (rounds + 1) * round_length;
    turn.now = start_ + round_ * round_length;
    for (const Feed& feed : feeds) {
      if (round_ == 0) NIXIE_TRY(create(catalog, feed, turn.now));
      queue::Queue& queue = *catalog.find(name_of(feed.name));
      for (int i = 0; i < feed.failures_per_round; ++i) NIXIE_TRY(produce(queue, feed, turn));
      NIXIE_TRY(consume(queue, turn));
    }
    return shard::Next{.again_after_departures = ++round_ < rounds};
  }

 private:
  [[nodiscard]] QueueName name_of(std::string_view name) const { return {region, account_, name}; }

  std::string_view any_of(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  aws::Result<> create(queue::Catalog& catalog, const Feed& feed, Timestamp now) {
    const QueueName target = name_of(feed.dead_letter_queue);
    const std::string policy = fmt::format(R"({{"deadLetterTargetArn":"{}","maxReceiveCount":3}})", target.arn());
    for (const QueueName& name : {target, name_of(feed.name)}) {
      queue::StringMap attributes{{"FifoQueue", name.is_fifo() ? "true" : "false"}};
      attributes.emplace(name == target ? "MessageRetentionPeriod" : "RedrivePolicy",
                         name == target ? "1209600" : policy);
      const auto config = new_config(name, attributes, {}, false);
      NIXIE_TRY(config);
      if (catalog.find(name) == nullptr) NIXIE_TRY(catalog.create(queue::QueueId{random64()}, name, *config, now));
    }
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
      Notification envelope{Uuid::random().text(), fmt::format("arn:aws:sns:{}:{}:checkout", region, account_),
                            std::exchange(body, {})};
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
      turn.now += 400ms;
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
  std::minstd_rand random_;                           // unseeded, so that every demo has the same counts
  std::uint64_t next_order_ = 9'007'199'254'740'992;  // past what a double holds
  Timestamp start_;
  int round_ = 0;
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
  {0} redrive checkout-dlq --where '.body.mode == "exprss"' --edit '.body.mode = "express"'
)",
                     dlq, url, region);
}

}  // namespace nixie::demo
