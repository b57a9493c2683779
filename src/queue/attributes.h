#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "aws/error.h"
#include "queue/config.h"

// A queue's configuration as SQS's named attributes.
namespace nixie::queue {

struct Depth {
  std::uint64_t visible = 0;
  std::uint64_t in_flight = 0;
  std::uint64_t delayed = 0;

  [[nodiscard]] std::uint64_t waiting() const { return visible + delayed; }
  [[nodiscard]] std::uint64_t total() const { return waiting() + in_flight; }
  bool operator==(const Depth&) const = default;
};

// The configuration of a new queue. Unless `strict`, its name may hold dots.
[[nodiscard]] aws::Result<QueueConfig> new_config(const QueueName& name, const StringMap& attributes,
                                                  const StringMap& tags, bool strict);

// `config` with `attributes` set. Whether a dead-letter queue exists and accepts the queue is the caller's to check.
[[nodiscard]] aws::Result<QueueConfig> with_attributes(QueueConfig config, const QueueName& name,
                                                       const StringMap& attributes);

// Refuses a CreateQueue call for an existing queue if one of its `attributes` differs.
[[nodiscard]] aws::Result<> check_same_attributes(const QueueConfig& existing, const QueueConfig& requested,
                                                  const StringMap& attributes);

// The values of `names`, which may include "All". Attributes that are not set are left out.
[[nodiscard]] aws::Result<StringMap> read_attributes(const QueueName& name, const QueueConfig& config,
                                                     const Depth& depth, const std::vector<std::string>& names);

}  // namespace nixie::queue
