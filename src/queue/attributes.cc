#include "queue/attributes.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "queue/access_policy.h"
#include "queue/redrive_policy.h"
#include "queue/tags.h"

namespace nixie::queue {
namespace {

using aws::Code;

// Checked before any JSON in it is parsed.
constexpr std::size_t max_attribute_bytes = 256 << 10;
using Value = std::optional<std::string>;

struct Setting {
  const QueueName& queue;
  std::string_view name;
  std::string_view value;

  [[nodiscard]] std::unexpected<aws::Error> invalid() const {
    return aws::error(Code::invalid_attribute_value, "Invalid value for the parameter {}.", name);
  }
};

enum class Scope { all, fifo, fifo_high_throughput };

struct Attribute {
  std::string_view name;
  Value (*get)(const QueueConfig&);
  aws::Result<> (*set)(QueueConfig&, const Setting&);
  Scope scope = Scope::all;
};

std::unexpected<aws::Error> unknown_attribute(std::string_view name) {
  return aws::error(Code::invalid_attribute_name, "Unknown Attribute {}.", aws::excerpt(name));
}

Value unless_empty(const std::string& text) {
  return text.empty() ? Value() : text;
}

template <class T>
aws::Result<> set_number(T& field, const Setting& setting, std::int64_t least, std::int64_t most) {
  const auto number = parse_integer(setting.value);
  if (!number || *number < least || *number > most) return setting.invalid();
  field = static_cast<T>(*number);
  return {};
}

aws::Result<> set_choice(bool& field, const Setting& setting, std::string_view off, std::string_view on) {
  if (setting.value != off && setting.value != on) return setting.invalid();
  field = setting.value == on;
  return {};
}

// An empty value removes the policy.
template <class T>
aws::Result<> set_policy(T& field, const Setting& setting, auto parse) {
  field = {};
  if (setting.value.empty()) return {};
  auto parsed = parse(setting.value);
  NIXIE_TRY(parsed);
  field = std::move(*parsed);
  return {};
}

template <auto Field, std::int64_t Least, std::int64_t Most>
constexpr Attribute seconds_attribute(std::string_view name) {
  return {name, [](const QueueConfig& c) -> Value { return std::to_string((c.*Field).count()); },
          [](QueueConfig& c, const Setting& s) { return set_number(c.*Field, s, Least, Most); }};
}

template <auto Field>
constexpr Attribute boolean_attribute(std::string_view name, Scope scope) {
  return {name, [](const QueueConfig& c) -> Value { return c.*Field ? "true" : "false"; },
          [](QueueConfig& c, const Setting& s) -> aws::Result<> {
            const auto value = parse_boolean(s.value);
            if (!value) return s.invalid();
            c.*Field = *value;
            return {};
          },
          scope};
}

constexpr std::array settable{
    seconds_attribute<&QueueConfig::delay, 0, max_delay.count()>("DelaySeconds"),
    seconds_attribute<&QueueConfig::retention, 60, 1'209'600>("MessageRetentionPeriod"),
    seconds_attribute<&QueueConfig::wait_time, 0, max_wait_time.count()>("ReceiveMessageWaitTimeSeconds"),
    seconds_attribute<&QueueConfig::visibility_timeout, 0, max_visibility_timeout.count()>("VisibilityTimeout"),
    Attribute{"MaximumMessageSize", [](const QueueConfig& c) -> Value { return std::to_string(c.max_message_bytes); },
              [](QueueConfig& c, const Setting& s) {
                return set_number(c.max_message_bytes, s, 1024, aws::max_message_bytes);
              }},
    Attribute{"Policy", [](const QueueConfig& c) { return unless_empty(c.access_policy); },
              [](QueueConfig& c, const Setting& s) { return set_policy(c.access_policy, s, parse_access_policy); }},
    Attribute{"RedrivePolicy", [](const QueueConfig& c) { return c.redrive ? to_json(*c.redrive) : Value(); },
              [](QueueConfig& c, const Setting& s) {
                return set_policy(c.redrive, s, [&](auto json) { return parse_redrive_policy(json, s.queue); });
              }},
    Attribute{
        "RedriveAllowPolicy",
        [](const QueueConfig& c) { return c.redrive_allow ? to_json(*c.redrive_allow) : Value(); },
        [](QueueConfig& c, const Setting& s) { return set_policy(c.redrive_allow, s, parse_redrive_allow_policy); }},
    boolean_attribute<&QueueConfig::managed_encryption>("SqsManagedSseEnabled", Scope::all),
    Attribute{"KmsMasterKeyId", [](const QueueConfig& c) { return unless_empty(c.kms_key); },
              [](QueueConfig& c, const Setting& s) -> aws::Result<> {
                if (s.value.size() > 2048 || !aws::is_message_text(s.value)) return s.invalid();
                c.kms_key = s.value;
                if (!c.kms_key.empty()) c.managed_encryption = false;
                return {};
              }},
    Attribute{"KmsDataKeyReusePeriodSeconds",
              [](const QueueConfig& c) {
                const bool unset = c.kms_key.empty() && c.kms_key_reuse == QueueConfig().kms_key_reuse;
                return unset ? Value() : std::to_string(c.kms_key_reuse.count());
              },
              [](QueueConfig& c, const Setting& s) { return set_number(c.kms_key_reuse, s, 60, 86'400); }},
    Attribute{"FifoQueue", [](const QueueConfig&) -> Value { return "true"; },
              [](QueueConfig&, const Setting& s) -> aws::Result<> {
                if (parse_boolean(s.value) == true) return {};
                return aws::error(
                    Code::invalid_attribute_value,
                    "Invalid value for the parameter FifoQueue. Reason: Modifying queue type is not supported.");
              },
              Scope::fifo},
    boolean_attribute<&QueueConfig::content_based_deduplication>("ContentBasedDeduplication", Scope::fifo),
    Attribute{"DeduplicationScope",
              [](const QueueConfig& c) -> Value { return c.deduplicate_per_group ? "messageGroup" : "queue"; },
              [](QueueConfig& c, const Setting& s) {
                return set_choice(c.deduplicate_per_group, s, "queue", "messageGroup");
              },
              Scope::fifo_high_throughput},
    Attribute{"FifoThroughputLimit",
              [](const QueueConfig& c) -> Value { return c.throughput_per_group ? "perMessageGroupId" : "perQueue"; },
              [](QueueConfig& c, const Setting& s) {
                return set_choice(c.throughput_per_group, s, "perQueue", "perMessageGroupId");
              },
              Scope::fifo_high_throughput},
};

const Attribute* find_settable(std::string_view name) {
  const auto* found = std::ranges::find(settable, name, &Attribute::name);
  return found == settable.end() ? nullptr : found;
}

Value value_of(const Attribute& attribute, const QueueConfig& config) {
  return config.fifo || attribute.scope == Scope::all ? attribute.get(config) : Value();
}

aws::Result<> check_name(std::string_view name, bool fifo, bool strict) {
  const bool suffixed = name.ends_with(".fifo");
  const std::string_view stem = name.substr(0, name.size() - (suffixed ? 5 : 0));
  // "." and ".." cannot be the last part of a URL.
  const bool legal = name.size() <= 80 && stem.find_first_not_of('.') != std::string_view::npos &&
                     is_alphanumeric_or(stem, strict ? "_-" : "_-.");
  if (legal && suffixed == fifo) return {};
  return aws::error(Code::invalid_parameter_value, "{}",
                    fifo
                        ? "The name of a FIFO queue can only include alphanumeric characters, hyphens, or underscores, "
                          "must end with .fifo suffix and be 1 to 80 in length."
                        : "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length");
}

}  // namespace

aws::Result<QueueConfig> new_config(const QueueName& name, const StringMap& attributes, const StringMap& tags,
                                    bool strict) {
  StringMap rest = attributes;
  QueueConfig config;
  if (const auto given = rest.extract("FifoQueue")) {
    const auto fifo = parse_boolean(given.mapped());
    if (!fifo) return Setting{name, given.key(), given.mapped()}.invalid();
    if (strict && !*fifo) return unknown_attribute(given.key());
    config.fifo = *fifo;
  }
  NIXIE_TRY(check_name(name.name(), config.fifo, strict));
  auto configured = with_attributes(std::move(config), name, rest);
  NIXIE_TRY(configured);
  return with_tags(std::move(*configured), tags, {});
}

aws::Result<QueueConfig> with_attributes(QueueConfig config, const QueueName& name, const StringMap& attributes) {
  // In name order, so SqsManagedSseEnabled comes after the KMS key that would switch it off.
  for (const auto& [key, value] : attributes) {
    const Attribute* attribute = find_settable(key);
    if (attribute == nullptr || (attribute->scope == Scope::fifo && !config.fifo)) return unknown_attribute(key);
    if (attribute->scope == Scope::fifo_high_throughput && !config.fifo) {
      return aws::error(Code::invalid_attribute_name, "You can specify the {} only when FifoQueue is set to true.",
                        key);
    }
    if (value.size() > max_attribute_bytes) {
      return aws::error(Code::invalid_attribute_value, "The value of {} is longer than {} bytes.", key,
                        max_attribute_bytes);
    }
    NIXIE_TRY(attribute->set(config, {name, key, value}));
  }
  if (config.managed_encryption && !config.kms_key.empty()) {
    if (attributes.contains("KmsMasterKeyId")) {
      return aws::error(Code::invalid_attribute_name,
                        "You can use one type of server-side encryption (SSE) at one time. You can either enable KMS "
                        "SSE or SQS SSE.");
    }
    config.kms_key.clear();
  }
  if (config.throughput_per_group && !config.deduplicate_per_group) {
    return aws::error(Code::invalid_attribute_value,
                      "Invalid value for the parameter FifoThroughputLimit. Reason: perMessageGroupId is allowed only "
                      "when DeduplicationScope is messageGroup.");
  }
  return config;
}

aws::Result<> check_same_attributes(const QueueConfig& existing, const QueueConfig& requested,
                                    const StringMap& attributes) {
  for (const auto& attribute : settable) {
    if (attributes.contains(attribute.name) && attribute.get(existing) != attribute.get(requested)) {
      return aws::error(Code::queue_name_exists,
                        "A queue already exists with the same name and a different value for attribute {}",
                        attribute.name);
    }
  }
  return {};
}

aws::Result<StringMap> read_attributes(const QueueName& name, const QueueConfig& config, const Depth& depth,
                                       const std::vector<std::string>& names) {
  StringMap all{{"QueueArn", name.arn()},
                {"CreatedTimestamp", std::to_string(epoch_seconds(config.created_at))},
                {"LastModifiedTimestamp", std::to_string(epoch_seconds(config.modified_at))},
                {"ApproximateNumberOfMessages", std::to_string(depth.visible)},
                {"ApproximateNumberOfMessagesNotVisible", std::to_string(depth.in_flight)},
                {"ApproximateNumberOfMessagesDelayed", std::to_string(depth.delayed)}};
  for (const auto& attribute : settable) {
    if (auto value = value_of(attribute, config)) all.emplace(attribute.name, std::move(*value));
  }
  StringMap chosen;
  for (const auto& wanted : names) {
    if (const auto found = all.find(wanted); found != all.end()) {
      chosen.insert(*found);
    } else if (wanted != "All" && find_settable(wanted) == nullptr) {
      return unknown_attribute(wanted);
    }
  }
  return std::ranges::count(names, "All") > 0 ? all : chosen;
}

}  // namespace nixie::queue
