#include "topic/settings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "aws/decode.h"
#include "base/byte_order_mark.h"
#include "base/text.h"
#include "queue/access_policy.h"

namespace nixie::topic {
namespace {

constexpr std::array<std::string_view, 6> protocol_names{"sqs", "lambda", "http", "https", "email", "email-json"};
constexpr std::size_t max_attribute_bytes = 20 << 10;
constexpr std::size_t max_filter_keys = 5;
constexpr double max_filter_combinations = 150;

// Calls `read(name, value)` on each of `given` and `changes`. It may tidy the value, and empties one that is the
// default.
Fallible<StringMap> read_attributes(StringMap given, const StringMap& changes, auto read) {
  for (const auto& [name, value] : changes) given[name] = without_byte_order_mark(value);
  for (auto& [name, value] : given) {
    const std::size_t limit = name == "FilterPolicy" ? filter::Pattern::max_bytes : max_attribute_bytes;
    if (value.size() > limit || !aws::is_message_text(value)) {
      return failure("{}: The value must be text of at most {} bytes.", aws::excerpt(name), limit);
    }
    const Fallible<bool> known = read(name, value);
    if (!known) return failure("{}: {}", name, known.error().message);
    if (!*known) return failure("AttributeName");
  }
  std::erase_if(given, [](const auto& attribute) { return attribute.second.empty(); });
  return given;
}

Fallible<bool> read_flag(std::string& value, bool& flag) {
  const auto parsed = value.empty() ? false : parse_boolean(value);
  if (!parsed) return failure("Invalid value [{}]. Must be true or false.", aws::excerpt(value));
  flag = *parsed;
  value = flag ? "true" : "";
  return true;
}

Fallible<bool> read_choice(const std::string& value, std::string_view usual, std::string_view other) {
  if (value.empty() || value == usual || value == other) return true;
  return failure("Invalid value [{}]. Please use either {} or {}", aws::excerpt(value), other, usual);
}

Fallible<bool> read_number(const std::string& value, std::int64_t least, std::int64_t most) {
  const std::int64_t number = value.empty() ? least : parse_integer(value).value_or(-1);
  if (number >= least && number <= most) return true;
  return failure("Invalid value [{}]. Must be from {} to {}.", aws::excerpt(value), least, most);
}

Fallible<bool> read_delivery(const std::string& value, auto parse, DeliveryPolicy& policy) {
  auto parsed = parse(value);
  NIXIE_TRY(parsed);
  policy = std::move(*parsed);
  return true;
}

Fallible<bool> refuse_unless_unset(std::string& value, std::string_view feature) {
  if (value == "{}") value.clear();
  return value.empty() ? Fallible<bool>(true) : failure("Nixie does not support {}.", feature);
}

// The settings of delivery status logs are kept, as there is no service here for the logs to go to.
Fallible<bool> read_feedback(std::string_view name, const std::string& value) {
  for (const std::string_view kind : {"Application", "Firehose", "HTTP", "Lambda", "SQS"}) {
    if (!name.starts_with(kind)) continue;
    name.remove_prefix(kind.size());
    if (name == "SuccessFeedbackSampleRate") return read_number(value, 0, 100);
    return name == "SuccessFeedbackRoleArn" || name == "FailureFeedbackRoleArn";
  }
  return false;
}

Fallible<bool> read_topic_attribute(const std::string& name, std::string& value, bool fifo, TopicSettings& settings) {
  if (name == "FifoTopic") {
    bool wanted = false;
    NIXIE_TRY(read_flag(value, wanted));
    if (wanted != fifo)
      return failure("It must be true for a topic whose name ends in .fifo, and only for such a one.");
    return true;
  }
  if (name == "ContentBasedDeduplication" || name == "FifoThroughputScope") {
    settings.deduplicate_per_group = value == "MessageGroup";
    NIXIE_TRY(name == "FifoThroughputScope" ? read_choice(value, "Topic", "MessageGroup")
                                            : read_flag(value, settings.content_based_deduplication));
    return fifo || value.empty() ? Fallible<bool>(true) : failure("It can only be set for FIFO topics.");
  }
  if (name == "Policy" && !value.empty()) {
    const auto policy = queue::parse_access_policy(value);
    if (!policy) return failure("{}", policy.error().message);
    value = *policy;
  }
  if (name == "DisplayName" && value.size() > 400) return failure("It can be at most 400 bytes long.");
  if (name == "Policy" || name == "DisplayName" || name == "KmsMasterKeyId") return true;
  if (name == "DeliveryPolicy") return read_delivery(value, DeliveryPolicy::of_topic, settings.delivery);
  if (name == "TracingConfig") return read_choice(value, "PassThrough", "Active");
  if (name == "ArchivePolicy") return refuse_unless_unset(value, "message archives");
  if (name == "SignatureVersion") {
    settings.signature_version = value == "2" ? 2 : 1;
    return read_choice(value, "1", "2");
  }
  if (name == "MaximumMessageSize") {
    if (const auto size = parse_integer(value)) settings.max_message_bytes = *size;
    return read_number(value, 1024, aws::max_message_bytes);
  }
  return read_feedback(name, value);
}

Fallible<bool> read_filter(std::string& value, SubscriptionSettings& settings) {
  if (value.empty()) return true;
  auto pattern = filter::Pattern::parse(value);
  NIXIE_TRY(pattern);
  const filter::Pattern::Complexity complexity = pattern->complexity();
  if (complexity.keys > max_filter_keys)
    return failure("Filter policy can not have more than {} keys", max_filter_keys);
  if (complexity.combinations > max_filter_combinations) return failure("Filter policy is too complex");
  if (complexity.keys == 0) {
    value.clear();
  } else {
    settings.filter = std::move(*pattern);
  }
  return true;
}

struct RedriveJson {
  std::string arn;

  void describe(auto& field) { field("deadLetterTargetArn", arn); }
};

Fallible<bool> read_redrive(const std::string& value, const QueueName& topic, bool to_fifo_queue,
                            SubscriptionSettings& settings) {
  if (value.empty()) return true;
  const auto target = dead_letter_queue_in(value);
  NIXIE_TRY(target);
  if (target->region() != topic.region() || target->account() != topic.account()) {
    return failure("deadLetterTargetArn must be in the account and region of the subscription.");
  }
  if (target->is_fifo() != to_fifo_queue) {
    return to_fifo_queue ? failure("must use a FIFO queue as DLQ for a FIFO Subscription to a FIFO Topic.")
                         : failure("must use a standard queue as DLQ, unless the endpoint is a FIFO queue.");
  }
  settings.dead_letter_queue = *target;
  return true;
}

}  // namespace

std::unexpected<aws::Error> invalid_parameter(std::string_view what) {
  return aws::error(aws::Code::sns_invalid_parameter, "Invalid parameter: {}", what);
}

std::string_view name_of(Protocol protocol) {
  return protocol_names.at(std::to_underlying(protocol));
}

std::optional<Protocol> protocol_named(std::string_view name) {
  const auto* found = std::ranges::find(protocol_names, name);
  return found == protocol_names.end() ? std::nullopt : std::optional(Protocol(found - protocol_names.begin()));
}

std::optional<QueueName> target_of(Protocol protocol, std::string_view endpoint) {
  if (is_posted(protocol) || endpoint.size() > 512 || !is_alphanumeric_or(endpoint, ":-_.$")) return std::nullopt;
  if (protocol == Protocol::sqs) {
    const auto queue = QueueName::from_arn(endpoint);
    return queue && !queue->name().empty() && !queue->name().contains(':') ? queue : std::nullopt;
  }
  const auto function = QueueName::of_resource(endpoint);
  return function && function->service() == "lambda" && function->name().starts_with("function:") ? function
                                                                                                  : std::nullopt;
}

Fallible<QueueName> dead_letter_queue_in(std::string_view redrive_policy) {
  const auto policy = aws::from_json<RedriveJson>(std::string(redrive_policy), aws::UnknownMembers::refuse);
  if (!policy) return failure("It must be a JSON object with only a deadLetterTargetArn. {}", policy.error().message);
  auto target = target_of(Protocol::sqs, policy->arn);
  if (!target) return failure("deadLetterTargetArn is an invalid arn");
  return std::move(*target);
}

std::string TopicSettings::text_of(std::string_view attribute) const {
  const auto found = given.find(attribute);
  return found == given.end() ? "" : found->second;
}

Fallible<TopicSettings> TopicSettings::with(const StringMap& changes, const QueueName& topic) const {
  TopicSettings next;
  StringMap all = given;
  all.try_emplace("FifoTopic");
  auto read = read_attributes(std::move(all), changes, [&](const std::string& name, std::string& value) {
    return read_topic_attribute(name, value, topic.is_fifo(), next);
  });
  NIXIE_TRY(read);
  next.given = std::move(*read);
  return next;
}

Fallible<SubscriptionSettings> SubscriptionSettings::with(const StringMap& changes, const QueueName& topic,
                                                          Protocol protocol, std::string_view endpoint) const {
  SubscriptionSettings next;
  auto read = read_attributes(given, changes, [&](const std::string& name, std::string& value) -> Fallible<bool> {
    if (name == "RawMessageDelivery") return read_flag(value, next.raw);
    if (name == "FilterPolicy") return read_filter(value, next);
    if (name == "FilterPolicyScope") {
      next.filters_body = value == "MessageBody";
      if (value == "MessageAttributes") value.clear();
      return read_choice(value, "MessageAttributes", "MessageBody");
    }
    if (name == "RedrivePolicy") {
      return read_redrive(value, topic, protocol == Protocol::sqs && endpoint.ends_with(".fifo"), next);
    }
    if (name == "DeliveryPolicy") return read_delivery(value, DeliveryPolicy::of_subscription, next.delivery);
    if (name == "ReplayPolicy") return refuse_unless_unset(value, "message archives");
    return name == "SubscriptionRoleArn" ? refuse_unless_unset(value, "Firehose") : false;
  });
  NIXIE_TRY(read);
  next.given = std::move(*read);
  if (next.filter && next.filter->complexity().nested && !next.filters_body) {
    return failure("Filter policy scope MessageAttributes does not support nested filter policy");
  }
  if (next.raw && (protocol == Protocol::lambda || is_mail(protocol))) {
    return failure("Delivery protocol [{}] does not support raw message delivery.", name_of(protocol));
  }
  if (next.given.contains("DeliveryPolicy") && (!is_posted(protocol) || is_mail(protocol))) {
    return failure("Delivery protocol [{}] does not support a DeliveryPolicy.", name_of(protocol));
  }
  return next;
}

}  // namespace nixie::topic
