#include "topic/fan_out.h"

#include <algorithm>
#include <array>

#include "aws/iso_time.h"
#include "queue/system_attributes.h"
#include "topic/forwarding.h"
#include "topic/subscribe.h"

namespace nixie::topic {
namespace {

using Version = Publication::Version;

// About what an envelope adds to a message.
constexpr std::size_t envelope_bytes = 1024;

// Few, because reads of messages take turns with chores.
constexpr std::size_t signatures_per_chore = 4;

constexpr std::string_view too_slow_to_filter =
    "The topic's filters would take too long on it. Shorten the arrays and texts that they look at, or use fewer "
    "values.";

// One publication on its way to a topic's subscribers. What they share is made once.
class FanOut {
 public:
  FanOut(Topics& topics, Topic& topic, Publication& publication, filter::Budget& budget, queue::Turn& turn)
      : topics_(topics),
        topic_(topic),
        publication_(publication),
        budget_(budget),
        turn_(turn),
        made_(publication.versions.size()) {}

  // How many subscribers want it. Makes the envelopes of those that will check a signature.
  std::size_t survey() {
    std::size_t wanted = 0;
    for (const Subscription* subscription : topic_.subscriptions) {
      if (subscription->standing != Standing::confirmed || passes(*subscription) == false) continue;
      ++wanted;
      if (!subscription->settings.raw && !topic_.name.is_fifo()) envelope_for(*subscription);
    }
    return wanted;
  }

  void send() {
    queue::Counters& counters = topics_.catalog().commons().meters.of(topic_.name);
    counters.note(queue::Measure::published, static_cast<double>(publication_.size));
    for (const Subscription* subscription : topic_.subscriptions) {
      if (subscription->standing != Standing::confirmed) continue;
      // The message has been acknowledged, so a filter that is undecided must not lose it.
      const std::optional<bool> wanted = passes(*subscription);
      if (!wanted.has_value() && subscription->settings.dead_letter_queue) {
        const bool bare = subscription->settings.raw && !raw(*subscription).empty();
        const std::string content = bare ? raw(*subscription) : enveloped(*subscription);
        give_up(topics_, *subscription, {.content = content}, {{turn_.now, std::string(too_slow_to_filter)}},
                turn_.now);
      } else if (wanted == false) {
        counters.note(queue::Measure::notifications_filtered_out);
      } else if (!subscription->settings.raw) {
        forward(topics_, *subscription, {.content = enveloped(*subscription)}, turn_);
      } else if (const std::string& content = raw(*subscription); !content.empty()) {
        forward(topics_, *subscription, {.content = content}, turn_);
      } else {
        // Its dead-letter queue could not hold it bare either.
        give_up(topics_, *subscription, {.content = enveloped(*subscription)},
                {{turn_.now, "Raw delivery allows at most 10 attributes, and only the characters that SQS allows."}},
                turn_.now);
      }
    }
  }

 private:
  // Which ids an endpoint gets with a message.
  enum class Ids : std::uint8_t { standard, fifo, label };

  struct Made {
    std::optional<filter::Document> body;
    std::array<std::optional<std::string>, 3> raw;  // by Ids
  };

  [[nodiscard]] std::size_t version_for(const Subscription& subscription) const {
    const auto& versions = publication_.versions;
    const auto own = std::ranges::find(versions, std::optional(subscription.protocol), &Version::only_for);
    return own == versions.end() ? 0 : own - versions.begin();
  }

  [[nodiscard]] static Ids ids_for(const Subscription& subscription) {
    if (!subscription.target) return Ids::label;
    return subscription.target->is_fifo() ? Ids::fifo : Ids::standard;
  }

  // For each subscription in turn. The survey's verdicts stand, unless the subscriptions have changed since.
  std::optional<bool> passes(const Subscription& subscription) {
    const std::optional<filter::Pattern>& filter = subscription.settings.filter;
    if (!filter) return true;
    auto& verdicts = publication_.verdicts;
    if (filters_seen_ == verdicts.size()) verdicts.push_back({*filter, match(subscription)});
    Publication::Verdict& verdict = verdicts[filters_seen_++];
    if (!verdict.filter.is_copy_of(*filter)) verdict = {*filter, match(subscription)};
    return verdict.passes;
  }

  std::optional<bool> match(const Subscription& subscription) {
    const SubscriptionSettings& settings = subscription.settings;
    const std::size_t version = version_for(subscription);
    auto& document = settings.filters_body ? made_[version].body : attributes_;
    if (!document) {
      document = settings.filters_body ? filter::Document::from_json(publication_.versions[version].text)
                                       : filter::Document::from_attributes(publication_.attributes);
    }
    return settings.filter->matches(*document, budget_);
  }

  Envelope& envelope_for(const Subscription& subscription) {
    Version& version = publication_.versions[version_for(subscription)];
    if (version.envelope) return *version.envelope;
    version.envelope = {.type = std::string(Envelope::notification),
                        .message_id = publication_.id.text(),
                        .topic_arn = topic_.name.arn(),
                        .subject = publication_.subject,
                        .message = version.text,
                        .timestamp = aws::iso_time(turn_.now)};
    if (topic_.name.is_fifo()) version.envelope->sequence_number = queue::sequence_number_of(publication_.sequence);
    version.envelope->set_attributes(publication_.attributes);
    return *version.envelope;
  }

  [[nodiscard]] std::string content_for(const Subscription& subscription, std::string_view body,
                                        aws::MessageAttributes attributes) const {
    queue::Content content{
        .trace_header = publication_.trace_header, .body = body, .attributes = std::move(attributes)};
    const Ids ids = ids_for(subscription);
    if (ids == Ids::fifo || !topic_.name.is_fifo()) content.group_id = publication_.group_id;
    if (ids == Ids::fifo) content.deduplication_id = publication_.deduplication_id;
    std::string label;
    if (ids == Ids::label) {
      content.deduplication_id = label =
          Label{Envelope::notification, publication_.id.text(), subscription.settings.raw}.text();
    }
    return content.encode_with_digest();
  }

  std::string enveloped(const Subscription& subscription) {
    Envelope& envelope = envelope_for(subscription);
    if (!envelope.signature && !topic_.name.is_fifo()) {
      envelope.sign(*topics_.signer(), topic_.settings.signature_version, topics_.base_url);
    }
    envelope.unsubscribe_url = unsubscribe_url(topics_, subscription);
    const bool event = subscription.protocol == Protocol::lambda;
    return content_for(subscription, event ? envelope.event_json(subscription.name.arn()) : envelope.json(), {});
  }

  // Empty if no queue could hold it.
  const std::string& raw(const Subscription& subscription) {
    const std::size_t version = version_for(subscription);
    auto& content = made_[version].raw.at(std::to_underlying(ids_for(subscription)));
    if (content) return *content;
    const std::string& text = publication_.versions[version].text;
    aws::MessageAttributes attributes = publication_.attributes;
    aws::trim_numbers(attributes);
    const bool fits = attributes.size() <= aws::max_message_attributes && aws::is_message_text(text);
    return content.emplace(fits ? content_for(subscription, text, std::move(attributes)) : "");
  }

  Topics& topics_;
  Topic& topic_;
  Publication& publication_;
  filter::Budget& budget_;
  queue::Turn& turn_;
  std::size_t filters_seen_ = 0;
  std::optional<filter::Document> attributes_;
  std::vector<Made> made_;  // for each version
};

aws::Result<> check_admission(queue::Commons& commons, const Topic& topic, std::span<const Publication> publications) {
  using aws::Code;
  if (!topic.settings.content_based_deduplication &&
      std::ranges::any_of(publications, &Publication::deduplicated_by_content)) {
    return invalid_parameter(
        "The topic should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly");
  }
  if (commons.disk_nearly_full) {
    return aws::error(
        Code::service_unavailable,
        "The server's disk is nearly full, so {} takes no new messages. Free some space or drain a queue.",
        topic.name.name());
  }
  if (commons.changes.value_bytes() >= commons.limits.batch_bytes ||
      commons.outbox.bytes() >= commons.limits.outbox_bytes) {
    return aws::error(Code::sns_throttled, "Messages are arriving faster than the server can store them. Try again.");
  }
  if (topic.deduplication.size() >= commons.limits.deduplication_ids) {
    return aws::error(Code::sns_throttled, "The topic {} has accepted {} messages in five minutes, which is the limit.",
                      topic.name.name(), commons.limits.deduplication_ids);
  }
  return {};
}

// Makes the envelopes that need a signature, and refuses what would not fit one commit or the filters' budget.
aws::Result<> survey(Topics& topics, Topic& topic, std::span<Publication> publications, queue::Turn& turn) {
  const std::size_t limit = topics.catalog().commons().limits.batch_bytes;
  std::size_t bytes = 0;
  for (const Publication& publication : publications) bytes += publication.size + envelope_bytes;
  const auto is_raw = [](const Subscription* subscription) { return subscription->settings.raw; };
  const bool nothing_to_sign = topic.name.is_fifo() || std::ranges::all_of(topic.subscriptions, is_raw);
  const auto has_filter = [](const Subscription* subscription) { return subscription->settings.filter.has_value(); };
  if (nothing_to_sign && std::ranges::none_of(topic.subscriptions, has_filter) &&
      bytes * topic.subscriptions.size() <= limit)
    return {};

  bytes = 0;
  filter::Budget budget;
  const auto is_undecided = [](const Publication::Verdict& verdict) { return !verdict.passes.has_value(); };
  for (Publication& publication : publications) {
    bytes += (publication.size + envelope_bytes) * FanOut(topics, topic, publication, budget, turn).survey();
    if (std::ranges::any_of(publication.verdicts, is_undecided)) {
      return invalid_parameter(fmt::format("Message Reason: {}", too_slow_to_filter));
    }
  }
  if (bytes <= limit) return {};
  return invalid_parameter(fmt::format(
      "Message too long Reason: The subscribers' copies would come to {} bytes, and the limit for one call is {}.",
      bytes, limit));
}

// Numbers a message of a FIFO topic. False if it is a duplicate.
bool take_in_order(Topics& topics, Topic& topic, Publication& publication, Timestamp now) {
  const auto key = queue::DeduplicationKey::of(topic.settings.deduplicate_per_group ? publication.group_id : "",
                                               publication.deduplication_id);
  const auto earlier = topic.deduplication.find(key, now);
  publication.sequence = earlier.value_or(topic.next_sequence);
  publication.id = Uuid::derive(std::to_underlying(topic.id), publication.sequence);
  if (earlier) return false;
  topic.deduplication.remember(key, topic.next_sequence++, now);
  topics.store_progress(topic);
  return true;
}

bool awaits_signature(const Version& version) {
  return version.envelope && !version.envelope->signature;
}

bool is_unsigned(const Publication& publication) {
  return std::ranges::any_of(publication.versions, awaits_signature);
}

Signing signing_for(const Topics& topics, const Topic& topic) {
  return {*topics.signer(), topic.settings.signature_version, topics.base_url};
}

Publication publication_of(const queue::Message& message, Uuid id) {
  queue::Content content = queue::Content::decode(message.content);
  Publication publication{
      .versions = {{std::string(content.body)}}, .trace_header = std::string(content.trace_header), .id = id};
  for (aws::MessageAttribute& attribute : content.attributes) {
    if (attribute.name == "AWS.SNS.Subject") {
      publication.subject = std::move(attribute.value);
    } else if (attribute.name == "AWS.SNS.Email") {
      publication.versions.push_back({std::move(attribute.value), Protocol::email});
    } else {
      publication.attributes.push_back(std::move(attribute));
    }
  }
  publication.size = content.body.size() + aws::size_of(publication.attributes);
  return publication;
}

// Shared with the chore that signs them, which may outlive the request.
using Arrivals = std::shared_ptr<std::vector<Publication>>;

Arrivals arrivals_in(Topics& topics, Topic& topic, std::span<const Bytes> parcels, queue::Turn& turn) {
  if (turn.prepared.has_value()) return std::any_cast<Arrivals>(turn.prepared);
  auto arrivals = std::make_shared<std::vector<Publication>>();
  for (const Bytes& parcel : parcels) {
    for (const queue::Traveller& traveller : queue::ParcelContents::decode(*parcel).travellers) {
      arrivals->push_back(publication_of(traveller.message, topics.new_message_id(topic, turn.now)));
      filter::Budget budget;
      FanOut(topics, topic, arrivals->back(), budget, turn).survey();
    }
  }
  turn.prepared = arrivals;
  return arrivals;
}

}  // namespace

void Signing::sign(std::span<Publication> publications) const {
  for (Publication& publication : publications) {
    for (Version& each : publication.versions) {
      if (awaits_signature(each)) each.envelope->sign(signer, version, base_url);
    }
  }
}

aws::Result<std::optional<Signing>> publish(Topics& topics, Topic& topic, std::span<Publication> publications,
                                            queue::Turn& turn) {
  NIXIE_TRY(check_admission(topics.catalog().commons(), topic, publications));
  if (publications.front().id == Uuid()) {
    for (Publication& publication : publications) publication.id = topics.new_message_id(topic, turn.now);
    NIXIE_TRY(survey(topics, topic, publications, turn));
    if (std::ranges::any_of(publications, is_unsigned)) return signing_for(topics, topic);
  }
  filter::Budget budget;
  for (Publication& publication : publications) {
    if (!topic.name.is_fifo() || take_in_order(topics, topic, publication, turn.now)) {
      FanOut(topics, topic, publication, budget, turn).send();
    }
  }
  std::ranges::sort(turn.departures);
  turn.departures.erase(std::ranges::unique(turn.departures).begin(), turn.departures.end());
  return std::nullopt;
}

queue::Outcome<> prepare_arrivals(Topics& topics, Topic& topic, std::span<const Bytes> parcels, queue::Turn& turn) {
  const Arrivals arrivals = arrivals_in(topics, topic, parcels, turn);
  const std::span rest(std::ranges::find_if(*arrivals, is_unsigned), arrivals->end());
  if (rest.empty()) return {};
  const auto some = rest.first(std::min(rest.size(), signatures_per_chore));
  return std::unexpected(queue::Need{
      .queue = topic.id, .chore = [arrivals, some, signing = signing_for(topics, topic)] { signing.sign(some); }});
}

void publish_arrivals(Topics& topics, Topic& topic, std::span<const Bytes> parcels, queue::Turn& turn) {
  const Arrivals arrivals = arrivals_in(topics, topic, parcels, turn);
  for (Publication& publication : *arrivals) {
    filter::Budget budget;
    FanOut(topics, topic, publication, budget, turn).send();
  }
}

}  // namespace nixie::topic
