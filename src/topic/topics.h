#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/agenda.h"
#include "queue/annex.h"
#include "queue/catalog.h"
#include "topic/signer.h"
#include "topic/topic.h"

namespace nixie::topic {

// Who carries a subscription's letters. Dead letters that wait for their queue go with the webhooks.
enum class Channel : std::uint8_t { web, mail };

// The topics of a shard and their subscriptions, and the records of both. What can be done with them is in
// subscribe.h, fan_out.h and post.h. A catalog holds them as a TopicAnnex.
class Topics : public queue::Annex {
 public:
  template <class Resource>
  using ByArn = std::map<std::string, Resource, std::less<>>;

  static constexpr std::size_t max_topics = 100'000;

  // Where links in envelopes lead, without a final slash.
  std::string base_url;

  // Null if there is none.
  [[nodiscard]] Topic* find(const QueueName& name);
  [[nodiscard]] Subscription* find_subscription(const QueueName& name);

  [[nodiscard]] const ByArn<Topic>& all() const { return topics_; }
  [[nodiscard]] const ByArn<Subscription>& all_subscriptions() const { return subscriptions_; }

  // If the topic exists, it must agree with the attributes and tags that are given.
  [[nodiscard]] aws::Result<Topic*> create(QueueId id, const QueueName& name, const StringMap& attributes = {},
                                           const StringMap& tags = {});
  Subscription& add(Subscription subscription);

  void store(const Topic& topic);
  void store(const Subscription& subscription);

  // For a FIFO topic that has taken a message.
  void store_progress(const Topic& topic) { unflushed_.insert(topic.id); }

  // Messages that are on their way still go to their subscription's dead-letter queue if they are refused.
  void erase(Topic& topic, Timestamp now);
  void erase(Subscription& subscription, Timestamp now);

  // Adds to the metrics of the subscription's topic.
  void count(const Subscription& subscription, queue::Measure measure, std::size_t messages = 1);

  // Empties the hidden queue of a subscription that is ending, and counts its letters as failed.
  void drop_waiting(const Subscription& subscription, Timestamp now);

  // There is one from before the first subscription. A second is not adopted.
  [[nodiscard]] const std::optional<Signer>& signer() const { return signer_; }
  void adopt(const Signer& signer);

  // When a subscription's hidden queue next has work. Then the long polls on its channel's bell wake, and `take_due`
  // names it once.
  [[nodiscard]] Agenda<QueueId>& post_agenda() { return post_due_; }
  [[nodiscard]] static QueueId bell_of(Channel channel);
  [[nodiscard]] std::set<QueueName> take_due(Channel channel);

  // For a message of a standard topic.
  [[nodiscard]] Uuid new_message_id(const Topic& topic, Timestamp now);

  [[nodiscard]] queue::Catalog& catalog() { return catalog_; }

  void load(const queue::Scan& scan) override;
  void clear(Timestamp now) override;
  [[nodiscard]] Timestamp next_upkeep() const override { return std::min(expiries_.next(), post_due_.next()); }
  void upkeep(queue::Turn& turn) override;
  void flush() override;
  [[nodiscard]] bool owns(QueueId source) const override;

 protected:
  explicit Topics(queue::Catalog& catalog) : catalog_(catalog) {}

  // The subscription, living or ended, whose lanes have this source. Null if there is none.
  [[nodiscard]] const Subscription* find_source(QueueId source) const;
  void forget_if_done(const Subscription& subscription);

 private:
  Topic& insert(QueueId id, const QueueName& name);
  Subscription& insert(Subscription subscription);
  void forget(const Subscription& ended);
  void restore_topic(const Record& record);
  void restore_subscription(const Record& record);
  void store_signer(QueueId owner);
  void watch_token(const Subscription& subscription);

  queue::Catalog& catalog_;
  ByArn<Topic> topics_;
  ByArn<Subscription> subscriptions_;
  ByArn<Subscription> ended_;
  std::unordered_map<QueueId, Topic*> topics_by_id_;
  std::unordered_map<QueueId, Subscription*> subscriptions_by_id_;  // the ended ones too
  std::optional<Signer> signer_;

  std::set<QueueId> unflushed_;
  Agenda<QueueId> expiries_;  // of a topic's deduplication ids, and of subscriptions that are not confirmed
  Agenda<QueueId> post_due_;
  std::array<std::set<QueueName>, 2> due_;  // by Channel
  std::uint64_t messages_ = 0;
};

}  // namespace nixie::topic
