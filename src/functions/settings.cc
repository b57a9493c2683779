#include "functions/settings.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "functions/address.h"

namespace nixie::functions {
namespace {

constexpr std::size_t max_environment_bytes = 4096;

constexpr std::array<std::string_view, 16> reserved_variables{"_HANDLER",
                                                              "AWS_ACCESS_KEY",
                                                              "AWS_ACCESS_KEY_ID",
                                                              "AWS_DEFAULT_REGION",
                                                              "AWS_EXECUTION_ENV",
                                                              "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
                                                              "AWS_LAMBDA_FUNCTION_NAME",
                                                              "AWS_LAMBDA_FUNCTION_VERSION",
                                                              "AWS_LAMBDA_LOG_GROUP_NAME",
                                                              "AWS_LAMBDA_LOG_STREAM_NAME",
                                                              "AWS_LAMBDA_RUNTIME_API",
                                                              "AWS_REGION",
                                                              "AWS_SECRET_ACCESS_KEY",
                                                              "AWS_SESSION_TOKEN",
                                                              "LAMBDA_RUNTIME_DIR",
                                                              "LAMBDA_TASK_ROOT"};

aws::Result<> check_environment(const StringMap& variables) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : variables) {
    if (std::ranges::count(reserved_variables, name) > 0) {
      return aws::invalid_value("Environment", name, "It is a reserved key, which Lambda sets itself.");
    }
    if (name.empty() || is_ascii_digit(name.front()) || !is_alphanumeric_or(name, "_") || value.contains('\0')) {
      return aws::invalid_value("Environment", name, "A name is letters, digits and underscores; a value has no NUL.");
    }
    bytes += name.size() + value.size();
  }
  if (bytes <= max_environment_bytes) return {};
  return aws::error(aws::Code::invalid_parameter_value, "The environment variables take {} bytes, and the limit is {}.",
                    bytes, max_environment_bytes);
}

aws::Result<> check_choice(std::string_view parameter, std::string_view value, std::string_view one,
                           std::string_view other) {
  if (value == one || value == other) return {};
  return aws::invalid_value(parameter, value, fmt::format("It must be {} or {}.", one, other));
}

bool is_standard_queue_or_topic(std::string_view arn) {
  const auto name = arn.size() <= 512 ? queue::QueueName::of_resource(arn) : std::nullopt;
  return name && (name->service() == "sqs" || name->service() == "sns") && !name->is_fifo() &&
         is_alphanumeric_or(name->name(), "-_.");
}

aws::Result<> check_destination(std::string_view arn, const queue::QueueName& own_function) {
  const auto address = Address::from_arn(arn);
  if (address && address->function == own_function) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "You can't specify the function as a destination for itself.");
  }
  if (arn.empty() || address || is_standard_queue_or_topic(arn)) return {};
  return aws::invalid_value("Destination", arn, "Give the ARN of a standard queue, a standard topic or a function.");
}

}  // namespace

std::optional<Language> Settings::language() const {
  if (runtime.size() > 32 || !is_alphanumeric_or(runtime, ".")) return std::nullopt;
  if (runtime.starts_with("nodejs")) return Language::node;
  if (runtime.starts_with("python3.")) return Language::python;
  if (runtime == "provided" || runtime.starts_with("provided.")) return Language::provided;
  return std::nullopt;
}

std::string Settings::log_group_of(const queue::QueueName& function) const {
  return log_group.empty() ? fmt::format("/aws/lambda/{}", short_name(function)) : log_group;
}

aws::Result<> Settings::validate() const {
  if (runtime.empty()) return aws::missing_parameter("Runtime");
  if (!language()) return aws::invalid_value("Runtime", runtime, "Nixie runs nodejs*, python3.* and provided.*.");
  if (role.empty()) return aws::missing_parameter("Role");
  if (handler.empty() && language() != Language::provided) return aws::missing_parameter("Handler");
  if (std::ranges::any_of(handler, [](unsigned char c) { return c <= ' '; })) {
    return aws::invalid_value("Handler", handler, "It cannot hold white space.");
  }
  NIXIE_TRY(check_length("Handler", handler, 128));
  NIXIE_TRY(check_length("Role", role, 2048));
  NIXIE_TRY(check_length("Description", description, 256));
  if (log_group.size() > 512 || !is_alphanumeric_or(log_group, "._-/#")) {
    return aws::invalid_value("LogGroup", log_group, "It is at most 512 letters, digits and . _ - / #.");
  }
  NIXIE_TRY(check_range("Timeout", timeout_seconds, 1, 900));
  NIXIE_TRY(check_range("MemorySize", memory_megabytes, 128, 10'240));
  NIXIE_TRY(check_range("EphemeralStorage", storage_megabytes, 512, 10'240));
  NIXIE_TRY(check_choice("Architectures", architecture, "x86_64", "arm64"));
  NIXIE_TRY(check_choice("TracingConfig", tracing, "PassThrough", "Active"));
  if (!dead_letter_target.empty() && !is_standard_queue_or_topic(dead_letter_target)) {
    return aws::invalid_value("DeadLetterConfig", dead_letter_target,
                              "Give the ARN of a standard queue or a standard topic.");
  }
  return check_environment(environment);
}

aws::Result<> EventPolicy::validate(const queue::QueueName& function) const {
  NIXIE_TRY(check_range("MaximumRetryAttempts", retries, 0, 2));
  NIXIE_TRY(check_range("MaximumEventAgeInSeconds", max_age_seconds, 60, 21'600));
  NIXIE_TRY(check_destination(on_success, function));
  return check_destination(on_failure, function);
}

aws::Result<> check_range(std::string_view parameter, std::optional<std::int64_t> value, std::int64_t least,
                          std::int64_t most) {
  if (!value || (*value >= least && *value <= most)) return {};
  return aws::invalid_value(parameter, std::to_string(*value), fmt::format("It must be from {} to {}.", least, most));
}

aws::Result<> check_length(std::string_view parameter, std::string_view text, std::size_t most) {
  if (count_characters(text) <= most) return {};
  return aws::invalid_value(parameter, text, fmt::format("It can have at most {} characters.", most));
}

}  // namespace nixie::functions
