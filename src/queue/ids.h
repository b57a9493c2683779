#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace nixie::queue {

// Random, so never reused: a queue that is deleted and created again has a new one.
enum class QueueId : std::uint64_t {};

// A message's place in its queue. Rises with arrival, with gaps, and is never reused.
using Sequence = std::uint64_t;

// Which run of `segment_span` sequences a message belongs to.
using SegmentNumber = std::uint64_t;
inline constexpr Sequence segment_span = 1024;

[[nodiscard]] constexpr SegmentNumber segment_of(Sequence sequence) {
  return sequence / segment_span;
}
[[nodiscard]] constexpr Sequence start_of(SegmentNumber segment) {
  return segment * segment_span;
}

// The address of a queue, or of another resource that messages can be sent to, whether or not it exists. A queue that
// has another resource's name is hidden from SQS: it holds that resource's pending work. Names sort as their ARNs do.
class QueueName {
 public:
  // The region and the account hold no colon.
  QueueName(std::string_view region, std::string_view account, std::string_view name);

  // Empty unless `arn` is that of an SQS queue.
  [[nodiscard]] static std::optional<QueueName> from_arn(std::string_view arn);

  // Empty unless `arn` is an ARN, of any service. As for a queue, the partition is taken from the region.
  [[nodiscard]] static std::optional<QueueName> of_resource(std::string_view arn);

  [[nodiscard]] const std::string& arn() const { return arn_; }
  [[nodiscard]] std::string_view service() const { return field(2); }
  [[nodiscard]] bool is_hidden() const { return service() != "sqs"; }
  [[nodiscard]] std::string_view region() const { return field(3); }
  [[nodiscard]] std::string_view account() const { return field(4); }
  [[nodiscard]] std::string_view name() const { return field(5); }
  [[nodiscard]] bool is_fifo() const { return arn_.ends_with(".fifo"); }

  auto operator<=>(const QueueName&) const = default;

  void write(ByteWriter& out) const { out.text(arn_); }
  [[nodiscard]] static QueueName read(ByteReader& in) { return QueueName(in.text()); }

 private:
  explicit QueueName(std::string_view arn) : arn_(arn) {}
  [[nodiscard]] std::string_view field(int index) const;

  std::string arn_;
};

}  // namespace nixie::queue
