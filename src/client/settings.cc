#include "client/settings.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "client/endpoint.h"

namespace nixie::client {
namespace {

// A nested setting is named "parent.child".
using Section = std::map<std::string, std::string>;
using Sections = std::map<std::string, Section>;

constexpr std::string_view blanks = " \t";

std::string_view trim(std::string_view text, std::string_view unwanted = blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// `[ profile  "a b" ]` is "profile a b".
std::string section_name(std::string_view line) {
  const std::string_view name = trim(line.substr(1, line.find(']') - 1));
  const std::string_view kind = name.substr(0, name.find_first_of(blanks));
  if (kind != "profile" && kind != "services") return std::string(name);
  return fmt::format("{} {}", kind, trim(name.substr(kind.size()), " \t\"'"));
}

Fallible<Sections> read_sections(const std::string& path) {
  if (!file_exists(path)) return {};
  auto text = read_text_file(path);
  NIXIE_TRY(text);
  Sections sections;
  Section* section = nullptr;
  std::string parent;
  std::size_t parent_indent = 0;
  for (int number = 0; const std::string_view whole : split(*text, '\n')) {
    ++number;
    const std::string_view line = trim(whole, " \t\r");
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[') && line.contains(']')) {
      section = &sections[section_name(line)];
      parent.clear();
      continue;
    }
    const std::size_t indent = whole.find_first_not_of(blanks);
    const std::size_t separator = line.find_first_of("=:");
    const bool nested = !parent.empty() && indent > parent_indent;
    if (separator == std::string_view::npos && nested) continue;
    if (separator == std::string_view::npos || section == nullptr) {
      return failure("{}, line {}: expected a [section], or \"name = value\" inside one", path, number);
    }
    const std::string name = to_lower(trim(line.substr(0, separator)));
    // Each nested setting repeats its parent's name.
    if (name.size() > 1024) return failure("{}, line {}: a setting's name can be at most 1,024 bytes", path, number);
    (*section)[nested ? fmt::format("{}.{}", parent, name) : name] = trim(line.substr(separator + 1));
    if (nested) continue;
    parent = (*section)[name].empty() ? name : "";
    parent_indent = indent;
  }
  return sections;
}

std::string first_of(std::initializer_list<std::string> values) {
  const auto* found = std::ranges::find_if(values, [](const std::string& value) { return !value.empty(); });
  return found == values.end() ? "" : *found;
}

// The profile's settings from both files, with those of its services section.
Fallible<Section> read_profile(const std::string& named, const Environment& environment) {
  const auto read = [&](const std::string& variable, const std::string& usual) {
    const std::string path = first_of({environment(variable), usual});
    return read_sections(path.starts_with("~/") ? environment("HOME") + path.substr(1) : path);
  };
  auto config = read("AWS_CONFIG_FILE", "~/.aws/config");
  auto credentials = read("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
  NIXIE_TRY(config);
  NIXIE_TRY(credentials);
  const std::string name = first_of({named, "default"});
  if (name != "default" && !credentials->contains(name) && !config->contains("profile " + name)) {
    return failure("the profile \"{}\" is in neither AWS settings file; `aws configure list-profiles` lists them",
                   name);
  }
  Section profile = (*credentials)[name];
  profile.merge((*config)["profile " + name]);
  if (name == "default") profile.merge((*config)[name]);
  if (const auto services = profile.find("services"); services != profile.end()) {
    const auto section = config->find("services " + services->second);
    // Going on would reach AWS in the place of the endpoint that was meant.
    if (section == config->end()) return failure("the AWS config file has no [services {}]", services->second);
    profile.merge(section->second);
  }
  return profile;
}

Fallible<std::optional<Credentials>> find_keys(const SettingFlags& flags, const Environment& environment,
                                               Section profile, bool loopback) {
  Credentials keys{environment("AWS_ACCESS_KEY_ID"), environment("AWS_SECRET_ACCESS_KEY"),
                   environment("AWS_SESSION_TOKEN")};
  if (!flags.profile.empty() || keys.access_key_id.empty()) {
    if (!environment("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) return std::nullopt;
    for (const char* name : {"role_arn", "sso_session", "sso_start_url", "login_session"}) {
      if (profile.contains(name)) return std::nullopt;
    }
    keys = {profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]};
  }
  if (!keys.access_key_id.empty()) {
    if (keys.secret_access_key.empty()) return failure("an AWS access key id is set, but its secret key is not");
    return keys;
  }
  const std::string provider =
      first_of({profile["credential_process"], environment("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
                environment("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")});
  // A local server takes any keys, and reads the region from the signature.
  if (loopback && provider.empty()) return Credentials{"local", "local"};
  return std::nullopt;
}

}  // namespace

std::string process_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

Fallible<Settings> load_settings(const SettingFlags& flags, const Environment& environment) {
  Settings settings;
  settings.profile = first_of({flags.profile, environment("AWS_PROFILE"), environment("AWS_DEFAULT_PROFILE")});
  auto profile = read_profile(settings.profile, environment);
  NIXIE_TRY(profile);
  const auto setting = [&](const std::string& variable, const std::string& name) {
    return first_of({environment(variable), (*profile)[name]});
  };
  const auto is_on = [&](const std::string& variable, const std::string& name) {
    return parse_boolean(setting(variable, name)).value_or(false);
  };
  settings.region = first_of({flags.region, environment("AWS_REGION"), setting("AWS_DEFAULT_REGION", "region")});
  settings.ca_bundle = setting("AWS_CA_BUNDLE", "ca_bundle");
  settings.fips = is_on("AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
  settings.dual_stack = is_on("AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint");
  const bool ignored = is_on("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls");
  // Queues on another server must not be matched with the topics and functions on AWS.
  std::string fallback = flags.fallback_endpoint;
  for (const Api api : all_apis) {
    std::string variable = fmt::format("AWS_ENDPOINT_URL_{}", name_of(api));
    for (char& c : variable) c = static_cast<char>(std::toupper(c));
    const std::string configured =
        first_of({environment(variable), setting("AWS_ENDPOINT_URL", fmt::format("{}.endpoint_url", name_of(api))),
                  (*profile)["endpoint_url"]});
    const std::string endpoint = first_of({flags.endpoint, ignored ? "" : configured, fallback});
    const auto url = Url::parse(endpoint);
    if (!endpoint.empty() && !url)
      return failure("the endpoint \"{}\" is not a URL like http://localhost:4566", endpoint);
    const bool is_aws_sqs = url && url->aws_region();
    if (api == Api::sqs && !is_aws_sqs) fallback = endpoint;
    settings.endpoints[api] = is_aws_sqs && api != Api::sqs ? "" : endpoint;
  }

  const auto url = Url::parse(settings.endpoint());
  const bool loopback = url && url->is_loopback();
  if (settings.region.empty() && loopback) settings.region = "us-east-1";
  auto keys = find_keys(flags, environment, *profile, loopback);
  NIXIE_TRY(keys);
  settings.keys = std::move(*keys);
  return settings;
}

}  // namespace nixie::client
