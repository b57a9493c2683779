#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "queue/ids.h"

namespace nixie::queue {

// Names one delivery of one message, with no state kept for it. With a count of zero it names just the message.
// The text carries a check that depends on the queue's name, so a mangled handle or another queue's is recognised.
struct ReceiptHandle {
  QueueId queue{};
  Sequence sequence = 0;
  std::uint32_t receive_count = 0;

  [[nodiscard]] std::string text(const QueueName& name) const;
  [[nodiscard]] static std::optional<ReceiptHandle> parse(std::string_view text, const QueueName& name);

  bool operator==(const ReceiptHandle&) const = default;
};

}  // namespace nixie::queue
