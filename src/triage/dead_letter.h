#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "aws/message_attributes.h"
#include "base/time.h"

namespace nixie::triage {

// A view of one message of a dead-letter queue. Nothing that takes one keeps it.
struct DeadLetter {
  std::string_view id;
  std::string_view body;  // as it is in the queue, with any envelope
  std::span<const aws::MessageAttribute> attributes;
  std::string_view source;  // source_name() of where it came from; empty if unknown
  std::string_view group;   // empty if none
  std::uint32_t receives = 0;
  std::optional<Timestamp> sent;
  std::optional<Timestamp> died;  // from a death record
  std::optional<Timestamp> expires;
  std::string_view reason;  // from a death record
  std::string_view error;   // the last error text of a death record; empty if none
};

// The ARN's resource: "orders" for a queue, "function:mailer" for any version of a function, and "TOPIC:ID" for a
// subscription. It points into `arn`.
[[nodiscard]] std::string_view source_name(std::string_view arn);

}  // namespace nixie::triage
