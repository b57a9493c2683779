#include "topic/topics.h"

#include <utility>

#include "base/digest.h"
#include "queue/advance.h"
#include "queue/management.h"

namespace nixie::topic {
namespace {

using queue::key_of;
using queue::RecordType;

// It follows the topic's own record.
Key progress_key(QueueId topic) {
  return key_of(RecordType::topic, topic, 1);
}

template <class Settings>
Settings stored_settings(Fallible<Settings> settings) {
  if (!settings) throw DamagedRecord("stored attributes are not valid: " + settings.error().message);
  return std::move(*settings);
}

template <class Resource>
Resource* find_by_arn(Topics::ByArn<Resource>& resources, const QueueName& name) {
  const auto found = resources.find(name.arn());
  return found == resources.end() ? nullptr : &found->second;
}

}  // namespace

Topic* Topics::find(const QueueName& name) {
  return find_by_arn(topics_, name);
}

Subscription* Topics::find_subscription(const QueueName& name) {
  return find_by_arn(subscriptions_, name);
}

aws::Result<Topic*> Topics::create(QueueId id, const QueueName& name, const StringMap& attributes,
                                   const StringMap& tags) {
  Topic* topic = find(name);
  auto settings = (topic != nullptr ? topic->settings : TopicSettings()).with(attributes, name);
  if (!settings) return invalid_parameter("Attributes Reason: " + settings.error().message);
  if (topic != nullptr) {
    if (settings->given != topic->settings.given) {
      return invalid_parameter("Attributes Reason: Topic already exists with different attributes");
    }
    if (!tags.empty() && tags != topic->tags)
      return invalid_parameter("Tags Reason: Topic already exists with different tags");
    return topic;
  }
  if (topics_.size() >= max_topics) {
    return aws::error(aws::Code::sns_topic_limit_exceeded, "The server has {} topics, which is the limit.", max_topics);
  }
  topic = &insert(id, name);
  topic->settings = std::move(*settings);
  topic->tags = tags;
  store(*topic);
  return topic;
}

Topic& Topics::insert(QueueId id, const QueueName& name) {
  return *(topics_by_id_[id] = &topics_.try_emplace(name.arn(), id, name, catalog_.commons().changes).first->second);
}

Subscription& Topics::insert(Subscription subscription) {
  const std::string arn = subscription.name.arn();
  const bool ended = subscription.standing == Standing::ended;
  Subscription& added = (ended ? ended_ : subscriptions_).emplace(arn, std::move(subscription)).first->second;
  subscriptions_by_id_[added.id] = &added;
  if (!ended) added.topic->subscriptions.push_back(&added);
  return added;
}

Subscription& Topics::add(Subscription subscription) {
  Subscription& added = insert(std::move(subscription));
  store(added);
  if (added.topic->subscriptions.size() == 1) store_signer(added.topic->id);
  return added;
}

void Topics::store(const Topic& topic) {
  std::string record = queue::new_record();
  ByteWriter(record).text(topic.name.arn()).map(topic.settings.given).map(topic.tags);
  catalog_.commons().changes.put(key_of(RecordType::topic, topic.id), std::move(record));
}

void Topics::restore_topic(const Record& record) {
  const queue::KeyFields key = queue::fields_of(record.key);
  ByteReader in = queue::read_record(*record.value);
  if (key.number != 0) {
    if (!topics_by_id_.contains(key.queue)) throw DamagedRecord("a record belongs to no topic");
    topics_by_id_.at(key.queue)->next_sequence = in.number();
    return;
  }
  const QueueName name = queue::stored_queue_name(in.text());
  if (find(name) != nullptr) throw DamagedRecord("two topics have one name");
  Topic& topic = insert(key.queue, name);
  topic.settings = stored_settings(TopicSettings().with(in.map(), topic.name));
  topic.tags = in.map();
}

void Topics::store(const Subscription& subscription) {
  const Subscription& s = subscription;
  std::string record = queue::new_record();
  ByteWriter out(record);
  out.fixed(std::to_underlying(s.topic->id)).text(s.name.arn()).number(std::to_underlying(s.protocol));
  out.text(s.endpoint).text(s.principal).number(std::to_underlying(s.standing));
  out.text(s.token).time(s.token_expires).text(s.proof).flag(s.link_refused).map(s.settings.given);
  catalog_.commons().changes.put(key_of(RecordType::subscription, s.id), std::move(record));
  watch_token(s);
}

void Topics::restore_subscription(const Record& record) {
  ByteReader in = queue::read_record(*record.value);
  const auto topic = topics_by_id_.find(QueueId{in.fixed()});
  Subscription s{.id = queue::fields_of(record.key).queue,
                 .name = queue::stored_queue_name(in.text()),
                 .topic = topic == topics_by_id_.end() ? nullptr : topic->second,
                 .protocol = in.choice(Protocol::email_json),
                 .endpoint = std::string(in.text()),
                 .principal = std::string(in.text()),
                 .standing = in.choice(Standing::ended),
                 .token = std::string(in.text()),
                 .token_expires = in.time(),
                 .proof = std::string(in.text()),
                 .link_refused = in.flag()};
  if (s.topic == nullptr && s.standing != Standing::ended) throw DamagedRecord("a subscription belongs to no topic");
  const QueueName topic_name = queue::stored_queue_name(s.name.arn().substr(0, s.name.arn().rfind(':')));
  s.target = target_of(s.protocol, s.endpoint);
  s.settings = stored_settings(SubscriptionSettings().with(in.map(), topic_name, s.protocol, s.endpoint));
  watch_token(s);
  const queue::Queue* hidden = catalog_.find(s.name);
  if (subscriptions_.contains(s.name.arn()) || ended_.contains(s.name.arn()))
    throw DamagedRecord("two subscriptions have one name");
  if (s.standing != Standing::ended && (is_posted(s.protocol) ? hidden == nullptr : !s.target))
    throw DamagedRecord("a subscription has nowhere to put its messages");
  if (hidden != nullptr && hidden->backlog.depth(Timestamp()).total() > 0) post_due_.set(s.id, Timestamp());
  insert(std::move(s));
}

void Topics::watch_token(const Subscription& subscription) {
  const bool awaited = subscription.standing == Standing::pending || subscription.standing == Standing::withdrawn;
  expiries_.set(subscription.id, awaited ? subscription.token_expires : never);
}

void Topics::count(const Subscription& subscription, queue::Measure measure, std::size_t messages) {
  if (subscription.topic == nullptr) return;
  queue::Counters& counters = catalog_.commons().meters.of(subscription.topic->name);
  counters.note(measure, queue::Tally::of(1, static_cast<double>(messages)));
}

void Topics::drop_waiting(const Subscription& subscription, Timestamp now) {
  queue::Queue* hidden = catalog_.find(subscription.name);
  if (hidden == nullptr) return;
  if (subscription.standing == Standing::confirmed)
    count(subscription, queue::Measure::notifications_failed, depth_of(*hidden, now).total());
  clear_messages(*hidden, now);
}

void Topics::erase(Subscription& subscription, Timestamp now) {
  drop_waiting(subscription, now);
  if (queue::Queue* hidden = catalog_.find(subscription.name)) catalog_.erase(*hidden, now);
  expiries_.set(subscription.id, never);
  post_due_.set(subscription.id, never);
  std::erase(subscription.topic->subscriptions, &subscription);
  subscription.standing = Standing::ended;
  ended_.insert(subscriptions_.extract(subscription.name.arn()));
  if (catalog_.commons().outbox.bytes_from(subscription.id) > 0) return store(subscription);
  forget(subscription);
}

const Subscription* Topics::find_source(QueueId source) const {
  const auto found = subscriptions_by_id_.find(source);
  return found == subscriptions_by_id_.end() ? nullptr : found->second;
}

void Topics::forget_if_done(const Subscription& subscription) {
  if (subscription.standing == Standing::ended && catalog_.commons().outbox.bytes_from(subscription.id) == 0)
    forget(subscription);
}

void Topics::forget(const Subscription& ended) {
  queue::Commons& commons = catalog_.commons();
  commons.meters.forget(ended.name);
  commons.outbox.retire(ended.id);
  commons.changes.erase(key_of(RecordType::subscription, ended.id));
  subscriptions_by_id_.erase(ended.id);
  ended_.erase(ended_.find(ended.name.arn()));
}

void Topics::erase(Topic& topic, Timestamp now) {
  for (Subscription* subscription : std::exchange(topic.subscriptions, {})) erase(*subscription, now);
  const std::string prefix = topic.name.arn() + ':';
  for (auto next = ended_.lower_bound(prefix); next != ended_.end() && next->first.starts_with(prefix); ++next)
    next->second.topic = nullptr;
  queue::Commons& commons = catalog_.commons();
  topic.deduplication.clear();
  commons.meters.forget(topic.name);
  commons.changes.erase(key_of(RecordType::topic, topic.id));
  commons.changes.erase(progress_key(topic.id));
  commons.changes.erase(key_of(RecordType::signing_key, topic.id));
  expiries_.set(topic.id, never);
  unflushed_.erase(topic.id);
  topics_by_id_.erase(topic.id);
  topics_.erase(topics_.find(topic.name.arn()));
}

void Topics::adopt(const Signer& signer) {
  if (signer_) return;
  signer_ = signer;
  store_signer(QueueId());
}

// Each topic that has subscribers has a copy, so that it can sign on whichever shard a backup is restored to.
void Topics::store_signer(QueueId owner) {
  std::string record = queue::new_record();
  ByteWriter out(record);
  signer_->write(out);
  catalog_.commons().changes.put(key_of(RecordType::signing_key, owner), std::move(record));
}

QueueId Topics::bell_of(Channel channel) {
  return QueueId{hash64("post", std::to_underlying(channel))};
}

std::set<QueueName> Topics::take_due(Channel channel) {
  return std::exchange(due_.at(std::to_underlying(channel)), {});
}

Uuid Topics::new_message_id(const Topic& topic, Timestamp now) {
  return Uuid::derive(hash64(epoch_millis(now), std::to_underlying(topic.id)), ++messages_);
}

void Topics::load(const queue::Scan& scan) {
  scan(range_of(RecordType::signing_key), [&](const Record& record) {
    ByteReader in = queue::read_record(*record.value);
    if (!signer_) signer_ = Signer::read(in);
  });
  scan(range_of(RecordType::topic), [&](const Record& record) { restore_topic(record); });
  scan(range_of(RecordType::subscription), [&](const Record& record) { restore_subscription(record); });
  for (auto& entry : topics_) {
    Topic& topic = entry.second;
    if (topic.next_sequence == 0) continue;
    scan(range_of(RecordType::deduplication, topic.id),
         [&](const Record& record) { topic.deduplication.restore(record); });
    expiries_.set(topic.id, topic.deduplication.next_expiry());
  }
}

// The signing key stays, as subscribers may have kept its certificate.
void Topics::clear(Timestamp now) {
  while (!topics_.empty()) erase(topics_.begin()->second, now);
  while (!ended_.empty()) forget(ended_.begin()->second);
}

void Topics::upkeep(queue::Turn& turn) {
  while (const auto id = expiries_.due(turn.now)) {
    if (const auto topic = topics_by_id_.find(*id); topic != topics_by_id_.end()) {
      topic->second->deduplication.forget_expired(turn.now);
      expiries_.set(*id, topic->second->deduplication.next_expiry());
    } else {
      erase(*subscriptions_by_id_.at(*id), turn.now);
    }
  }
  while (const auto id = post_due_.due(turn.now)) {
    post_due_.set(*id, never);
    const Subscription& subscription = *subscriptions_by_id_.at(*id);
    const Channel channel = is_mail(subscription.protocol) ? Channel::mail : Channel::web;
    due_.at(std::to_underlying(channel)).insert(subscription.name);
    catalog_.mark_used(bell_of(channel));
  }
}

void Topics::flush() {
  for (const QueueId id : std::exchange(unflushed_, {})) {
    Topic& topic = *topics_by_id_.at(id);
    topic.deduplication.flush();
    expiries_.set(id, topic.deduplication.next_expiry());
    std::string record = queue::new_record();
    ByteWriter(record).number(topic.next_sequence);
    catalog_.commons().changes.put(progress_key(id), std::move(record));
  }
}

bool Topics::owns(QueueId source) const {
  return topics_by_id_.contains(source) || subscriptions_by_id_.contains(source);
}

}  // namespace nixie::topic
