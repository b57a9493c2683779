#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace nixie::triage {

// What a producer sent, without the envelopes that AWS put around it on the way. These are taken off, up to four deep:
//   an SNS notification                         its Message
//   the event that SNS gives a function         its one record's Sns.Message
//   the record of a function's destination      its requestPayload
enum class EnvelopeKind : std::uint8_t { notification, sns_event, destination_record };

struct Wrapping {
  EnvelopeKind kind = EnvelopeKind::notification;
  std::string sender;  // the ARN of the topic, or of a record's function
};

struct Unwrapped {
  std::string payload;
  std::optional<std::string> error;  // what a destination record says went wrong
  std::vector<Wrapping> wrappings;   // the outermost first
};

// One envelope. Its views point into the body.
struct Envelope {
  Wrapping wrapping;
  std::string_view notification;  // SNS's JSON object; empty in a record
  std::string_view place;         // the JSON text that holds the payload
  Unwrapped content;              // which may be another envelope
};

// Empty if `body` is not an envelope. Thread-safe.
[[nodiscard]] std::optional<Envelope> outer_envelope(std::string_view body);

// Empty if `body` is not an envelope, so that it is its own payload. Thread-safe.
[[nodiscard]] std::optional<Unwrapped> unwrap(std::string_view body);

// `body` with `payload` in the place of its own, and every other byte kept; just `payload` if `body` is not an
// envelope. An unchanged payload gives `body` back. Fails if the place takes only JSON and `payload` is not JSON.
// Thread-safe.
[[nodiscard]] Fallible<std::string> rewrap(std::string_view body, std::string_view payload);

}  // namespace nixie::triage
