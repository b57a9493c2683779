#pragma once

#include <array>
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

// The JSON text of what `--where` and `--edit` see. A report's expressions are exact over this document:
//   id, receives
//   body          the payload (see unwrap): its own text if it is JSON, otherwise a string
//   attributes    name -> text, base64 for a binary value; {} if none
//   source, group null if empty
//   sent          epoch milliseconds, or null
//   error         the death record's, else the ErrorMessage attribute, else a destination record's, else null
// Thread-safe.
[[nodiscard]] std::string document_of(const DeadLetter& letter);

inline constexpr std::array<std::string_view, 8> document_fields{"id",    "body",     "attributes", "source",
                                                                 "group", "receives", "sent",       "error"};

// The document's `error`. Thread-safe.
[[nodiscard]] std::optional<std::string> error_of(const DeadLetter& letter);

// Whether the document holds `payload` as JSON, and not as a string. Thread-safe.
[[nodiscard]] bool is_json(std::string_view payload);

}  // namespace nixie::triage
