#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "aws/error.h"
#include "queue/config.h"

namespace nixie::functions {

enum class Language : std::uint8_t { node, python, provided };

// What a version fixes, apart from its code. `describe` gives the stored form, here and in the neighbouring files.
struct Settings {
  std::string runtime;
  std::string handler;
  std::string role;
  std::string description;
  std::int64_t timeout_seconds = 3;
  std::int64_t memory_megabytes = 128;
  StringMap environment;
  std::string dead_letter_target;  // an ARN, or empty

  // These are only read back.
  std::int64_t storage_megabytes = 512;
  std::string architecture = "x86_64";
  std::string tracing = "PassThrough";
  std::string log_group;  // empty for the usual one

  // Empty for a runtime that Nixie does not have.
  [[nodiscard]] std::optional<Language> language() const;
  [[nodiscard]] std::string log_group_of(const queue::QueueName& function) const;
  [[nodiscard]] aws::Result<> validate() const;

  bool operator==(const Settings&) const = default;

  void describe(auto& field) {
    field("Runtime", runtime);
    field("Handler", handler);
    field("Role", role);
    field("Description", description);
    field("Timeout", timeout_seconds);
    field("MemorySize", memory_megabytes);
    field("Environment", environment);
    field("DeadLetterTarget", dead_letter_target);
    field("EphemeralStorage", storage_megabytes);
    field("Architecture", architecture);
    field("Tracing", tracing);
    field("LogGroup", log_group);
  }
};

// What becomes of the asynchronous events of one version or alias: its EventInvokeConfig.
struct EventPolicy {
  std::optional<std::int64_t> retries;
  std::optional<std::int64_t> max_age_seconds;
  std::string on_success;  // an ARN, or empty
  std::string on_failure;
  Timestamp modified_at;

  [[nodiscard]] aws::Result<> validate(const queue::QueueName& function) const;

  void describe(auto& field) {
    field("Retries", retries);
    field("MaxAge", max_age_seconds);
    field("OnSuccess", on_success);
    field("OnFailure", on_failure);
    field("Modified", modified_at);
  }
};

// An absent value passes.
[[nodiscard]] aws::Result<> check_range(std::string_view parameter, std::optional<std::int64_t> value,
                                        std::int64_t least, std::int64_t most);
[[nodiscard]] aws::Result<> check_length(std::string_view parameter, std::string_view text, std::size_t most);

}  // namespace nixie::functions
