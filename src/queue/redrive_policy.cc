#include "queue/redrive_policy.h"

#include <algorithm>
#include <array>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "base/json.h"
#include "base/text.h"

namespace nixie::queue {
namespace {

namespace json = boost::json;
using aws::Code;

constexpr std::array<std::string_view, 3> permission_names{"allowAll", "denyAll", "byQueue"};

std::optional<json::object> parse_object(std::string_view text) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error || !value.is_object()) return std::nullopt;
  return std::move(value.get_object());
}

std::unexpected<aws::Error> malformed(std::string_view attribute, std::string_view reason) {
  return aws::error(Code::invalid_attribute_value, "Invalid value for the parameter {}. Reason: {}", attribute, reason);
}

}  // namespace

aws::Result<RedrivePolicy> parse_redrive_policy(std::string_view json, const QueueName& source) {
  const auto invalid = [&](std::string_view reason) { return aws::invalid_value("RedrivePolicy", json, reason); };
  const auto object = parse_object(json);
  if (!object) return malformed("RedrivePolicy", "Redrive policy is not a valid JSON map.");
  for (const char* key : {"maxReceiveCount", "deadLetterTargetArn"}) {
    if (!object->contains(key))
      return invalid(fmt::format("Redrive policy does not contain mandatory attribute: {}.", key));
  }
  if (object->size() > 2)
    return invalid("Only following attributes are supported: [maxReceiveCount, deadLetterTargetArn].");
  auto target = QueueName::from_arn(text_of(object->at("deadLetterTargetArn")));
  if (!target) return invalid("Only SQS queues are valid resources for deadLetterTargetArn.");
  const std::string count_text = text_of(object->at("maxReceiveCount"));
  const auto count = parse_integer(count_text);
  if (!count || *count < 1 || *count > 1000) {
    return invalid(fmt::format("Invalid value for maxReceiveCount: {}, valid values are from 1 to 1000 both inclusive.",
                               aws::excerpt(count_text)));
  }
  if (target->account() != source.account()) return invalid("Dead-letter target owner should be same as the source.");
  if (target->region() != source.region()) return invalid("Dead-letter target must be in same region as the source.");
  if (target->is_fifo() != source.is_fifo())
    return invalid("Dead-letter queue must be same type of queue as the source..");
  return RedrivePolicy{std::move(*target), static_cast<std::uint32_t>(*count)};
}

aws::Result<RedriveAllowPolicy> parse_redrive_allow_policy(std::string_view json) {
  constexpr std::string_view attribute = "RedriveAllowPolicy";
  auto object = parse_object(json);
  if (!object) return malformed(attribute, "Redrive allow policy is not a valid JSON map.");
  const auto* name = std::ranges::find(permission_names, text_of((*object)["redrivePermission"]));
  const json::value& arns = (*object)["sourceQueueArns"];
  if (object->size() > 2) {
    return malformed(attribute, "Only following attributes are supported: [redrivePermission, sourceQueueArns].");
  }
  if (name == permission_names.end())
    return malformed(attribute, "redrivePermission must be allowAll, denyAll or byQueue.");
  if (!arns.is_null() && !arns.is_array()) return malformed(attribute, "sourceQueueArns must be a list.");

  RedriveAllowPolicy policy{.permission = static_cast<RedriveAllowPolicy::Permission>(name - permission_names.begin())};
  const std::size_t count = arns.is_array() ? arns.get_array().size() : 0;
  if (policy.permission == RedriveAllowPolicy::Permission::by_queue ? count < 1 || count > 10 : count > 0) {
    return aws::invalid_value(attribute, json,
                              "sourceQueueArns must hold 1 to 10 ARNs with byQueue, and none otherwise.");
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto source = QueueName::from_arn(text_of(arns.get_array()[i]));
    if (!source || source->arn().size() > 256 || !aws::is_message_text(source->arn())) {
      return aws::invalid_value(attribute, json, "Only SQS queues are valid resources for sourceQueueArns.");
    }
    policy.source_arns.push_back(source->arn());
  }
  return policy;
}

std::string to_json(const RedrivePolicy& policy) {
  return json::serialize(
      json::object{{"deadLetterTargetArn", policy.target.arn()}, {"maxReceiveCount", policy.max_receive_count}});
}

std::string to_json(const RedriveAllowPolicy& policy) {
  json::object object;
  object["redrivePermission"] = permission_names.at(std::to_underlying(policy.permission));
  if (!policy.source_arns.empty()) {
    object["sourceQueueArns"] = json::array(policy.source_arns.begin(), policy.source_arns.end());
  }
  return json::serialize(object);
}

aws::Result<> check_dead_letter_target(std::string_view json, const QueueName& source, const QueueConfig* target) {
  if (target == nullptr) return aws::invalid_value("RedrivePolicy", json, "Dead letter target does not exist.");
  if (target->redrive_allow && !target->redrive_allow->allows(source)) {
    return aws::invalid_value(
        "RedrivePolicy", json,
        fmt::format("The RedriveAllowPolicy of the dead-letter queue does not allow {}.", source.arn()));
  }
  return {};
}

}  // namespace nixie::queue
