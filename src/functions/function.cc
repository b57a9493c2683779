#include "functions/function.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "functions/stored.h"
#include "queue/records.h"

namespace nixie::functions {
namespace {

constexpr std::size_t max_versions = 10'000;
constexpr std::size_t max_aliases = 200;

// While it still resolves.
void forget_qualifier(Function& function, const std::string& qualifier) {
  if (Targets targets = function.targets(qualifier); targets != Targets())
    function.former_targets[qualifier] = std::move(targets);
  function.event_policies.erase(qualifier);
  function.permissions.erase(qualifier);
}

}  // namespace

std::vector<Key> Code::keys(queue::QueueId function) const {
  std::vector<Key> all;
  while (std::cmp_less(all.size() * part_bytes, bytes)) {
    all.push_back(key_of(queue::RecordType::function_code, function, all.size(), sha256));
  }
  return all;
}

std::string Version::name() const {
  return number == 0 ? std::string(latest_version) : std::to_string(number);
}

std::string Permissions::policy() const {
  std::string list;
  for (const auto& [id, statement] : statements) list.append(list.empty() ? "" : ",").append(statement);
  return fmt::format(R"({{"Version":"2012-10-17","Id":"default","Statement":[{}]}})", list);
}

VersionPointer Function::version_named(std::string_view version) const {
  const auto found = versions.find(parse_integer(version).value_or(0));
  return found != versions.end() && found->second->name() == version ? found->second : nullptr;
}

VersionPointer Function::resolve(std::string_view qualifier, std::optional<std::uint64_t> random) const {
  if (qualifier.empty()) return versions.at(0);
  const auto alias = aliases.find(qualifier);
  if (alias == aliases.end()) return version_named(qualifier);
  for (const auto& [other, share] : alias->second.weights) {
    if (random && std::ldexp(static_cast<double>(*random >> 11), -53) < share) return version_named(other);
  }
  return version_named(alias->second.version);
}

const EventPolicy& Function::event_policy(std::string_view qualifier) const {
  static const EventPolicy usual;
  auto found = event_policies.find(qualifier);
  if (found == event_policies.end()) {
    const VersionPointer version = resolve(qualifier);
    found = event_policies.find((version ? *version : latest()).name());
  }
  return found == event_policies.end() ? usual : found->second;
}

Targets Function::targets(std::string_view qualifier) const {
  const VersionPointer version = resolve(qualifier);
  const EventPolicy& policy = event_policy(qualifier);
  Targets found{(version ? *version : latest()).settings.dead_letter_target, policy.on_failure, policy.on_success};
  const auto former = former_targets.find(qualifier);
  if (version || former == former_targets.end()) return found;
  for (const auto target : {&Targets::dead_letter, &Targets::on_failure, &Targets::on_success}) {
    if (!(former->second.*target).empty()) found.*target = former->second.*target;
  }
  return found;
}

aws::Result<VersionPointer> Function::publish(const std::optional<std::string>& description, std::string revision,
                                              Timestamp now) {
  const auto last = versions.find(versions_published);
  if (published_revision == latest().revision && last != versions.end()) return last->second;
  if (versions.size() > max_versions) {
    return aws::error(aws::Code::lambda_code_storage_exceeded, "{} has {} versions, which is the limit. Delete some.",
                      short_name(name), max_versions);
  }
  Version version = latest();
  if (description) version.settings.description = *description;
  NIXIE_TRY(version.settings.validate());
  published_revision = std::exchange(version.revision, std::move(revision));
  version.number = ++versions_published;
  version.modified_at = now;
  return versions[versions_published] = std::make_shared<const Version>(std::move(version));
}

aws::Result<> Function::erase_version(std::string_view version) {
  if (version == latest_version) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "$LATEST version cannot be deleted without deleting the function.");
  }
  if (aliases.contains(version)) {
    return aws::error(aws::Code::invalid_parameter_value, "{} is an alias. Delete it with DeleteAlias.", version);
  }
  const VersionPointer found = version_named(version);
  if (!found) return {};
  for (const auto& [alias_name, alias] : aliases) {
    if (alias.version != version && !alias.weights.contains(found->name())) continue;
    return aws::error(aws::Code::lambda_resource_conflict,
                      "Unable to delete version because the following aliases reference it: [{}]", alias_name);
  }
  forget_qualifier(*this, found->name());
  versions.erase(found->number);
  return {};
}

void Function::erase_alias(const std::string& alias) {
  if (aliases.contains(alias)) forget_qualifier(*this, alias);
  aliases.erase(alias);
}

aws::Result<> Function::put_alias(const std::string& alias_name, Alias alias) {
  if (!is_qualifier(alias_name) || alias_name == latest_version || std::ranges::all_of(alias_name, is_ascii_digit)) {
    return aws::invalid_value("Name", alias_name, "It is 1 to 128 letters, digits, - and _, and not only digits.");
  }
  NIXIE_TRY(check_length("Description", alias.description, 256));
  if (alias.version.empty()) return aws::missing_parameter("FunctionVersion");
  if (!version_named(alias.version)) return Address{name, aws::excerpt(alias.version)}.not_found();
  for (const auto& [other, share] : alias.weights) {
    if (!version_named(other)) return Address{name, aws::excerpt(other)}.not_found();
    if (alias.weights.size() > 1 || share < 0 || share > 1 || other == alias.version || other == latest_version ||
        alias.version == latest_version) {
      return aws::invalid_value("RoutingConfig", other,
                                "An alias can share between two published versions, by a weight from 0 to 1.");
    }
  }
  if (aliases.size() >= max_aliases && !aliases.contains(alias_name)) {
    return aws::error(aws::Code::invalid_parameter_value, "{} has {} aliases, which is the limit.", short_name(name),
                      max_aliases);
  }
  aliases[alias_name] = std::move(alias);
  return {};
}

void Function::write(ByteWriter& out) const {
  out.text(to_stored(static_cast<const Particulars&>(*this)))
      .fixed(std::to_underlying(id))
      .text(name.arn())
      .number(versions.size());
  for (const auto& [number, version] : versions) out.text(to_stored(*version));
}

Function Function::read(ByteReader& in) {
  auto particulars = from_stored<Particulars>(in.text());
  const queue::QueueId id{in.fixed()};
  Function function{std::move(particulars), id, queue::stored_queue_name(in.text())};
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const auto version = std::make_shared<const Version>(from_stored<Version>(in.text()));
    function.versions[version->number] = version;
  }
  return function;
}

}  // namespace nixie::functions
