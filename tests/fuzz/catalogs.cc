// All the records of a shard, one of them damaged. Loading may fail, but only by reporting the damage, and what does
// load must be fit for use.
#include "alarm/watch.h"
#include "base/pack.h"
#include "functions/registry.h"
#include "queue/receive.h"
#include "queue/test_catalog.h"
#include "target.h"
#include "topic/annex.h"
#include "topic/forwarding.h"

namespace nixie::fuzz {
namespace {

using Records = std::map<Key, Bytes>;

// A seed is a record's place in one byte, and then its value. Two of each type are enough.
std::vector<std::string> seeds_of(const Records& records, std::string_view types) {
  std::vector<std::string> seeds;
  std::map<char, int> taken;
  for (char place = 0; const auto& [key, value] : records) {
    if (types.contains(key.bytes.front()) && ++taken[key.bytes.front()] <= 2) seeds.push_back(place + *value);
    ++place;
  }
  return seeds;
}

template <Records (*Make)(), class... Annexes>
void check_loading(std::string_view input, const auto& use) {
  static const Records sound = Make();
  if (input.empty()) return;
  Records records = sound;
  Bytes& value = std::next(records.begin(), static_cast<unsigned char>(input[0]) % std::ssize(records))->second;
  const bool damaged = *std::exchange(value, share(std::string(input.substr(1)))) != input.substr(1);
  queue::Catalog catalog(queue::tiny_limits());
  (catalog.add_annex<Annexes>(), ...);
  try {
    catalog.load([&](const KeyRange& range, const auto& visit) {
      std::ranges::for_each(queue::records_in(records, range), visit);
    });
  } catch (const DamagedRecord&) {
    return invariant(damaged);
  }
  use(catalog);
}

constexpr Timestamp catalogs_time = from_epoch_millis(1'800'000'000'000);

// A FIFO queue that is partly paged out, and whose first dead letter has left.
Records queue_records() {
  const queue::QueueName name("r", "1", "q.fifo");
  queue::TestCatalog core(queue::tiny_limits());
  core.create({"r", "1", "dlq.fifo"}, {{"FifoQueue", "true"}});
  core.create(name, {{"FifoQueue", "true"},
                     {"VisibilityTimeout", "0"},
                     {"RedrivePolicy", R"({"deadLetterTargetArn":"arn:aws:sqs:r:1:dlq.fifo","maxReceiveCount":1})"}});
  for (int number = 0; number < 15; number += 5) {
    std::vector<queue::Outgoing> messages;
    while (messages.size() < 5) messages.push_back(queue::outgoing("b", "g", std::to_string(number + messages.size())));
    invariant(core.on(name, [&](auto& queue, auto& turn) { return send(queue, messages, turn); }).has_value());
    core.commit();
  }
  for (const char* attempt : {"a", "b", "c"}) {
    core.settle();
    const queue::ReceiveOptions options{.attempt_id = attempt};
    invariant(core.on(name, [&](auto& queue, auto& turn) { return receive(queue, options, turn); }).has_value());
  }
  core.commit();
  return core.records();
}

const Target catalog(
    "catalog", [] { return seeds_of(queue_records(), "qcgsdaolpwt"); },
    [](std::string_view input) { check_loading<queue_records>(input, [](queue::Catalog&) {}); });

// With no signing key, which is slow to make and for OpenSSL to read.
Records topic_records() {
  queue::TestCatalog core({});
  core.furnish([](queue::Catalog& fresh) { fresh.add_annex<topic::TopicAnnex>(); });
  auto& topics = core.catalog().annex<topic::TopicAnnex>();
  const auto create = [&](std::uint64_t id, const std::string& name, const StringMap& attributes) {
    const auto arn = queue::stored_queue_name("arn:aws:sns:r:1:" + name);
    return topics.create(queue::QueueId{id}, arn, attributes, {{"k", "v"}}).value();
  };
  topic::Topic* events = create(1, "a.fifo", {{"FifoTopic", "true"}, {"ContentBasedDeduplication", "true"}});
  events->next_sequence = 1;
  topics.store_progress(*events);
  topic::Topic* hooks = create(2, "b", {{"DisplayName", "B"}, {"SignatureVersion", "2"}});
  const auto subscription = [](std::uint64_t id, topic::Topic* of, topic::Protocol protocol, std::string endpoint) {
    const auto name = queue::stored_queue_name(fmt::format("{}:{}", of->name.arn(), id));
    return topic::Subscription{queue::QueueId{id}, name, of, protocol, std::move(endpoint)};
  };
  auto filtered = subscription(3, hooks, topic::Protocol::sqs, "arn:aws:sqs:r:1:q");
  filtered.settings.given = {{"FilterPolicy", R"({"a":[1]})"},
                             {"RedrivePolicy", R"({"deadLetterTargetArn":"arn:aws:sqs:r:1:dlq"})"}};
  topics.store(filtered);
  const auto webhook = subscription(4, hooks, topic::Protocol::http, "http://user:password@localhost/");
  topics.store(webhook);
  invariant(hidden_queue_of(topics, webhook, core.now) != nullptr);
  core.commit();
  return core.records();
}

const Target topics_on_disk(
    "topic-records", [] { return seeds_of(topic_records(), "TS"); },
    [](std::string_view input) {
      check_loading<topic_records, topic::TopicAnnex>(input, [](queue::Catalog& loaded) {
        auto& topics = loaded.annex<topic::TopicAnnex>();
        const std::string content = queue::outgoing("body").content;
        queue::Turn turn{catalogs_time};
        for (const auto& [arn, one] : topics.all()) invariant(one.attributes().at("TopicArn") == arn);
        for (const auto& [arn, one] : topics.all_subscriptions()) {
          invariant(one.attributes().at("SubscriptionArn") == arn);
          forward(topics, one, {.content = content}, turn);
        }
        topics.upkeep(turn);
        topics.clear(turn.now);
        for (const std::uint64_t id : {1, 2, 3, 4}) invariant(!topics.owns(queue::QueueId{id}));
      });
    });

// An alarm with its history, and a queue's depth over three steps.
Records alarm_records() {
  const queue::QueueName name("r", "1", "q");
  queue::TestCatalog core({}, {}, catalogs_time);
  core.furnish([](queue::Catalog& fresh) { fresh.add_annex<alarm::Watch>(); });
  core.create(name);
  auto& watch = core.catalog().annex<alarm::Watch>();
  const alarm::Config config{.name = "a",
                             .alarm_actions = {"arn:aws:sns:r:1:t"},
                             .metric = {"AWS/SQS", "ApproximateNumberOfMessagesVisible", {{"QueueName", "q"}}},
                             .statistic = "Maximum",
                             .period = 10,
                             .evaluation_periods = 9,
                             .threshold = 0,
                             .comparison = "GreaterThanThreshold"};
  invariant(watch.put(alarm::Definition::of("r", "1", config).value(), queue::QueueId{1}, {}, core.now).has_value());
  for (int round = 0; round < 3; ++round, core.now += alarm::step) {
    core.catalog().keep_up_annexes(core.now);
    const queue::Outgoing message = queue::outgoing("body");
    invariant(core.on(name, [&](auto& queue, auto& turn) { return send(queue, {&message, 1}, turn); }).has_value());
    core.commit();
  }
  return core.records();
}

const Target alarms_on_disk(
    "alarm-records", [] { return seeds_of(alarm_records(), "AHM"); },
    [](std::string_view input) {
      check_loading<alarm_records, alarm::Watch>(input, [](queue::Catalog& loaded) {
        auto& watch = loaded.annex<alarm::Watch>();
        queue::Turn turn{catalogs_time + std::chrono::hours(2)};
        for (int round = 0; round < 3; ++round) watch.upkeep(turn);
        watch.clear(turn.now);
        invariant(!watch.owns(queue::QueueId{1}) && watch.journal().items().empty());
      });
    });

Records function_records() {
  queue::TestCatalog core({});
  core.furnish([](queue::Catalog& fresh) { fresh.add_annex<functions::Registry>(); });
  auto& registry = core.catalog().annex<functions::Registry>();
  const auto address = functions::Address::parse("f", "r", "1").value();
  functions::Function function{{.reserved_concurrency = 1}, queue::QueueId{1}, address.function};
  const functions::Settings settings{.runtime = "provided", .role = "r", .dead_letter_target = "arn:aws:sqs:r:1:d"};
  function.versions[0] = std::make_shared<const functions::Version>(
      functions::Version{.settings = settings, .code = {"hash", 3}, .revision = "r0"});
  function.event_policies["$LATEST"] = {.on_failure = "arn:aws:sqs:r:1:failed"};
  function.permissions["live"] = {{{"s", "{}"}}, "r"};
  const functions::Trigger trigger{
      .uuid = "u", .queue_arn = "arn:aws:sqs:r:1:q", .function_arn = address.arn(), .patterns = {R"({"body":[1]})"}};
  invariant(function.publish("first", "r1", core.now) && function.put_alias("live", {.version = "1"}) &&
            registry.create(function, "zip", core.now) && registry.put(trigger));
  core.commit();
  return core.records();
}

const Target functions_on_disk(
    "function-records", [] { return seeds_of(function_records(), "FVE"); },
    [](std::string_view input) {
      check_loading<function_records, functions::Registry>(input, [](queue::Catalog& loaded) {
        auto& registry = loaded.annex<functions::Registry>();
        for (const auto& [uuid, trigger] : registry.triggers()) {
          invariant(trigger.arn().ends_with(uuid) && trigger.function().arn().starts_with("arn:") &&
                    trigger.validate());
        }
        registry.for_each("", [](const functions::FunctionPointer& function) {
          const auto copy = unpacked<functions::Function>(packed(*function));
          invariant(copy.targets("live") == function->targets("live") && copy.latest().code == function->latest().code);
          return true;
        });
        registry.clear(catalogs_time);
        invariant(registry.triggers().empty() && loaded.find(queue::QueueId{1}) == nullptr);
      });
    });

}  // namespace
}  // namespace nixie::fuzz
