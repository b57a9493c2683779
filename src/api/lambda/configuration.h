#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/lambda/shapes.h"
#include "aws/iso_time.h"

// A version's settings, as requests give them and as replies show them.
namespace nixie::api::lambda {

struct Environment {
  StringMap variables;

  void describe(auto& field) { field("Variables", variables); }
};

struct Logging {
  std::string format = "Text";
  std::string group;

  void describe(auto& field) {
    field("LogFormat", format);
    field("LogGroup", group);
  }
};

struct SettingsChange {
  std::optional<std::string> runtime;
  std::optional<std::string> handler;
  std::optional<std::string> role;
  std::optional<std::string> description;
  std::optional<std::int64_t> timeout;
  std::optional<std::int64_t> memory;
  std::optional<Environment> environment;
  std::optional<Logging> logging;
  Only<std::optional<std::string>> dead_letter{"TargetArn"};
  Only<std::optional<std::int64_t>> storage{"Size"};
  Only<std::optional<std::string>> tracing{"Mode"};
  Only<std::string> snap_start{"ApplyOn", "None"};

  [[nodiscard]] aws::Result<> apply_to(functions::Settings& settings) const;

  void describe(auto& field) {
    field("Runtime", runtime);
    field("Handler", handler);
    field("Role", role);
    field("Description", description);
    field("Timeout", timeout);
    field("MemorySize", memory);
    field("Environment", environment);
    field("LoggingConfig", logging);
    field("DeadLetterConfig", dead_letter);
    field("EphemeralStorage", storage);
    field("TracingConfig", tracing);
    field("SnapStart", snap_start);
  }
};

// The function will run with the role, and send its dead letters, for whoever names them.
Reply<> require_rights_for(Call& call, const SettingsChange& change);

// Changes take effect before they are answered, so the states are always final.
struct Configuration {
  std::optional<Address> address;
  VersionPointer version;

  // With the version's name in its ARN.
  [[nodiscard]] static Configuration qualified(const Function& function, VersionPointer version);

  // Sorts by function and then by version.
  [[nodiscard]] std::string page_key() const;

  void describe(auto& field) {
    const functions::Settings& settings = version->settings;
    field("FunctionName", functions::short_name(address->function));
    field("FunctionArn", address->arn());
    field("Runtime", settings.runtime);
    field("Role", settings.role);
    field("Handler", unless_empty(settings.handler));
    field("CodeSize", version->code.bytes);
    field("CodeSha256", version->code.sha256);
    field("Description", settings.description);
    field("Timeout", settings.timeout_seconds);
    field("MemorySize", settings.memory_megabytes);
    field("LastModified", aws::iso_time_with_offset(version->modified_at));
    field("Version", version->name());
    field("RevisionId", version->revision);
    field("State", "Active");
    field("LastUpdateStatus", "Successful");
    field("PackageType", "Zip");
    field("Architectures", std::vector{settings.architecture});
    field("EphemeralStorage", Only{"Size", settings.storage_megabytes});
    field("TracingConfig", Only{"Mode", settings.tracing});
    field("LoggingConfig", Logging{.group = settings.log_group_of(address->function)});
    field("SnapStart", aws::RawJson{R"({"ApplyOn":"None","OptimizationStatus":"Off"})"});
    if (!settings.environment.empty()) field("Environment", Environment{settings.environment});
    if (!settings.dead_letter_target.empty()) field("DeadLetterConfig", Only{"TargetArn", settings.dead_letter_target});
  }
};

}  // namespace nixie::api::lambda
