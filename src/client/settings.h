#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"
#include "client/endpoint.h"

namespace nixie::client {

struct Credentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  Timestamp expires = never;
};

// How to reach AWS. Each setting comes from a flag, else from an AWS_* variable, else from the profile's files.
struct Settings {
  std::string profile;  // empty unless one was named
  std::string region;   // may be empty
  std::map<Api, std::string> endpoints;
  std::string ca_bundle;
  bool fips = false;
  bool dual_stack = false;
  std::optional<Credentials> keys;  // empty if the aws CLI has to find them

  // Empty for AWS's own.
  [[nodiscard]] const std::string& endpoint(Api api = Api::sqs) const { return endpoints.at(api); }
};

struct SettingFlags {
  std::string profile;
  std::string region;
  std::string endpoint;
  std::string fallback_endpoint;  // for when nothing else names one
};

// The value of a variable; empty if it is not set.
using Environment = std::function<std::string(const std::string& name)>;

[[nodiscard]] std::string process_environment(const std::string& name);

[[nodiscard]] Fallible<Settings> load_settings(const SettingFlags& flags, const Environment& environment);

// Runs `aws configure export-credentials`, which knows SSO, roles, and instance and container credentials.
[[nodiscard]] Fallible<Credentials> export_credentials(const std::string& profile);

}  // namespace nixie::client
