#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aws/message_attributes.h"
#include "base/backoff.h"
#include "base/bytes.h"
#include "base/time.h"
#include "queue/ids.h"

namespace nixie::queue {

inline constexpr std::chrono::seconds max_delay{900};
inline constexpr std::chrono::seconds max_visibility_timeout{43'200};
inline constexpr std::chrono::seconds max_wait_time{20};

struct RedrivePolicy {
  QueueName target;
  std::uint32_t max_receive_count = 0;

  bool operator==(const RedrivePolicy&) const = default;
};

struct RedriveAllowPolicy {
  enum class Permission : std::uint8_t { allow_all, deny_all, by_queue };

  Permission permission = Permission::allow_all;
  std::vector<std::string> source_arns;

  [[nodiscard]] bool allows(const QueueName& source) const;
};

struct ReplayPolicy {
  Backoff backoff;
  std::uint32_t attempts = 0;

  bool operator==(const ReplayPolicy&) const = default;
};

// What the `nixie:` tags ask for.
struct TagPolicies {
  std::optional<Backoff> retry;
  std::optional<ReplayPolicy> replay;
  bool dead_letter_on_expiry = false;
  std::optional<std::uint64_t> max_length;
};

struct QueueConfig {
  bool fifo = false;
  Timestamp created_at;
  Timestamp modified_at;

  std::chrono::seconds delay{0};
  std::chrono::seconds retention{345'600};
  std::chrono::seconds wait_time{0};
  std::chrono::seconds visibility_timeout{30};
  std::size_t max_message_bytes = aws::max_message_bytes;

  std::optional<RedrivePolicy> redrive;
  std::optional<RedriveAllowPolicy> redrive_allow;
  std::string access_policy;  // JSON, or empty

  bool content_based_deduplication = false;
  bool deduplicate_per_group = false;
  bool throughput_per_group = false;

  bool managed_encryption = true;
  std::string kms_key;
  std::chrono::seconds kms_key_reuse{300};

  StringMap tags;
  TagPolicies policies;

  [[nodiscard]] bool dead_letters_to(const QueueName& target) const { return redrive && redrive->target == target; }

  void write(ByteWriter& out) const;
  [[nodiscard]] static QueueConfig read(ByteReader& in);
};

}  // namespace nixie::queue
