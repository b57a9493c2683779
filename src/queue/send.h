#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/uuid.h"
#include "queue/outcome.h"
#include "queue/transfer.h"

namespace nixie::queue {

// A sender's message, already checked against every rule that does not depend on the queue's settings.
struct Outgoing {
  std::string content;   // an encoded Content
  std::size_t size = 0;  // as SQS counts it
  std::optional<std::chrono::seconds> delay;
  bool deduplicated_by_content = false;  // the deduplication id is the body's hash, as the sender gave none
};

struct Sent {
  Uuid id;
  Sequence sequence = 0;
};

struct TooLarge {
  std::size_t max_bytes = 0;
};

// Sends each message that is not too large for the queue, or none. A duplicate gets the first send's answer.
[[nodiscard]] aws::Result<std::vector<std::expected<Sent, TooLarge>>> send(Queue& queue,
                                                                           std::span<const Outgoing> messages,
                                                                           Turn& turn);

// Takes in a topic's message as a send. False if it is too large for the queue.
[[nodiscard]] bool notify(Queue& queue, Message message, Timestamp now);

// Takes in a message from another queue. No delay, size limit or deduplication applies.
void arrive(Queue& queue, Traveller traveller, Timestamp now);

}  // namespace nixie::queue
