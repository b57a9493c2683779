#include "demo/resources.h"

#include "alarm/watch.h"
#include "base/digest.h"
#include "topic/subscribe.h"

namespace nixie::demo {

aws::Result<> create_queue(queue::Catalog& catalog, const queue::QueueName& name, StringMap attributes, Timestamp now) {
  if (name.is_fifo()) attributes.emplace("FifoQueue", "true");
  const auto config = new_config(name, attributes, {}, false);
  NIXIE_TRY(config);
  if (catalog.find(name) == nullptr) NIXIE_TRY(catalog.create(queue::QueueId{random64()}, name, *config, now));
  return {};
}

aws::Result<> create_topic(queue::Catalog& catalog, const std::string& arn, const queue::QueueName& subscriber,
                           queue::Turn& turn) {
  auto& topics = catalog.annex<topic::Topics>();
  const auto topic = topics.create(queue::QueueId{random64()}, queue::stored_queue_name(arn));
  NIXIE_TRY(topic);
  NIXIE_TRY(subscribe(topics, **topic, {.endpoint = subscriber.arn()}, topic::new_secret(), turn));
  return {};
}

aws::Result<> raise_alarm(queue::Catalog& catalog, const queue::QueueName& queue, const std::string& topic_arn,
                          queue::Turn& turn) {
  alarm::Config config{
      .name = fmt::format("{} is not empty", queue.name()),
      .description = "Orders are failing. Open the queue to see why.",
      .metric = {"AWS/SQS", "ApproximateNumberOfMessagesVisible", {{"QueueName", std::string(queue.name())}}},
      .statistic = "Maximum",
      .period = 10,
      .evaluation_periods = 1,
      .threshold = 0,
      .comparison = "GreaterThanThreshold"};
  config.alarm_actions = {topic_arn};
  auto definition = alarm::Definition::of(queue.region(), queue.account(), std::move(config));
  NIXIE_TRY(definition);
  const std::string arn = definition->arn.arn();
  auto& watch = catalog.annex<alarm::Watch>();
  NIXIE_TRY(watch.put(std::move(*definition), queue::QueueId{random64()}, {}, turn.now));
  watch.set_state(*watch.find(arn), {alarm::State::alarm, "Threshold Crossed: the queue holds messages.", {}, turn.now},
                  turn);
  return {};
}

}  // namespace nixie::demo
