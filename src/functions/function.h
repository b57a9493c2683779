#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/changes.h"
#include "functions/address.h"
#include "functions/settings.h"
#include "queue/counters.h"

namespace nixie::functions {

using queue::Measure;

// A zip in the store. It is never kept in memory.
struct Code {
  static constexpr std::size_t part_bytes = 1 << 20;

  std::string sha256;  // in base64
  std::int64_t bytes = 0;

  // Of the records that hold its parts, in order.
  [[nodiscard]] std::vector<Key> keys(queue::QueueId function) const;

  auto operator<=>(const Code&) const = default;
};

struct Version {
  std::int64_t number = 0;  // zero for $LATEST
  Settings settings;
  Code code;
  std::string revision;  // random, and new with every change
  Timestamp modified_at;

  [[nodiscard]] std::string name() const;

  void describe(auto& field) {
    field("Number", number);
    settings.describe(field);
    field("CodeSha256", code.sha256);
    field("CodeSize", code.bytes);
    field("Revision", revision);
    field("Modified", modified_at);
  }
};

using VersionPointer = std::shared_ptr<const Version>;

struct Alias {
  std::string version;
  std::map<std::string, double> weights;  // the share of invocations that another version gets; at most one
  std::string description;
  std::string revision;

  void describe(auto& field) {
    field("Version", version);
    field("Weights", weights);
    field("Description", description);
    field("Revision", revision);
  }
};

// A resource policy.
struct Permissions {
  StringMap statements;  // JSON, by statement id
  std::string revision;

  [[nodiscard]] std::string policy() const;

  void describe(auto& field) {
    field("Statements", statements);
    field("Revision", revision);
  }
};

// Where the letters of an event go. Each is an ARN, or empty.
struct Targets {
  std::string dead_letter;
  std::string on_failure;
  std::string on_success;

  bool operator==(const Targets&) const = default;

  void describe(auto& field) {
    field("DeadLetter", dead_letter);
    field("OnFailure", on_failure);
    field("OnSuccess", on_success);
  }
};

// What a function's own record holds.
struct Particulars {
  std::int64_t versions_published = 0;
  std::string published_revision;  // of $LATEST, when it was last published
  std::optional<std::int64_t> reserved_concurrency;
  StringMap tags;
  std::map<std::string, Alias, std::less<>> aliases;
  std::map<std::string, EventPolicy, std::less<>> event_policies;  // by qualifier, with $LATEST for none
  std::map<std::string, Permissions, std::less<>> permissions;     // by qualifier
  std::map<std::string, Targets, std::less<>> former_targets;      // of deleted qualifiers, while events are left

  void describe(auto& field) {
    field("VersionsPublished", versions_published);
    field("PublishedRevision", published_revision);
    field("ReservedConcurrency", reserved_concurrency);
    field("Tags", tags);
    field("Aliases", aliases);
    field("EventPolicies", event_policies);
    field("Permissions", permissions);
    field("FormerTargets", former_targets);
  }
};

// A function as it was at one moment. The registry replaces it and never changes it, so any thread may hold one.
struct Function : Particulars {
  queue::QueueId id{};  // that of the queue of its events
  queue::QueueName name;
  std::map<std::int64_t, VersionPointer> versions;
  std::shared_ptr<queue::SharedCounters> counters;

  [[nodiscard]] const Version& latest() const { return *versions.at(0); }

  // Of "$LATEST" or a number; null if there is none.
  [[nodiscard]] VersionPointer version_named(std::string_view version) const;

  // Null if there is no such version or alias. Given `random`, an alias may choose its other version.
  [[nodiscard]] VersionPointer resolve(std::string_view qualifier, std::optional<std::uint64_t> random = {}) const;

  // An alias with no policy of its own has that of its version.
  [[nodiscard]] const EventPolicy& event_policy(std::string_view qualifier) const;

  // A version that names no dead-letter target has none, whatever $LATEST has. A deleted version or alias has the
  // targets that it had, and for the rest those of $LATEST.
  [[nodiscard]] Targets targets(std::string_view qualifier) const;

  // Makes a version of $LATEST, unless the last one published is still the same. Returns it.
  [[nodiscard]] aws::Result<VersionPointer> publish(const std::optional<std::string>& description, std::string revision,
                                                    Timestamp now);

  // Removes a version or an alias, and what was set on it. Succeeds too if there is none.
  [[nodiscard]] aws::Result<> erase_version(std::string_view version);
  void erase_alias(const std::string& alias);

  [[nodiscard]] aws::Result<> put_alias(const std::string& alias_name, Alias alias);

  // For another machine. Its counters stay behind.
  void write(ByteWriter& out) const;
  [[nodiscard]] static Function read(ByteReader& in);
};

using FunctionPointer = std::shared_ptr<const Function>;

}  // namespace nixie::functions
