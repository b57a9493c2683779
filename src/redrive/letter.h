#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/connection.h"
#include "client/message.h"
#include "client/sns.h"
#include "triage/dead_letter.h"

namespace nixie::redrive {

using client::Clock;
using client::Instant;

// A message on its way through the pipeline.
struct Letter {
  client::Message message;
  std::string key;          // names it in the journal: its id, with its position if it comes from a file
  std::string origin;       // the ARN of its source; empty if unknown
  std::string destination;  // an ARN; empty unless it is to be sent
  const client::Subscription* via = nullptr;  // the destination, if it is one and we deliver in its place
  bool edited = false;
  bool ordered = false;  // it must not overtake an earlier letter of its group

  // Of its delivery.
  bool alone = false;  // it takes a call of its own
  std::uint32_t tries = 0;
  std::optional<Instant> failing_since;

  // An ARN, or the URL of a webhook.
  [[nodiscard]] const std::string& endpoint() const { return via != nullptr ? via->endpoint : destination; }
};

// Points into `letter`. Without a death record, its expiry follows from `retention` if that is known.
[[nodiscard]] triage::DeadLetter view_of(const Letter& letter, std::optional<Duration> retention = std::nullopt);

// The JSON that `dlq show` prints and `--from-file` reads, with a line end.
[[nodiscard]] std::string record_of(const client::Message& message, bool skipped, int indent);

}  // namespace nixie::redrive
