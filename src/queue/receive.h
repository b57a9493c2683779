#pragma once

#include <optional>
#include <string>
#include <vector>

#include "queue/message.h"
#include "queue/outcome.h"

namespace nixie::queue {

struct ReceiveOptions {
  std::size_t max_messages = 1;
  std::optional<std::chrono::seconds> visibility_timeout;
  std::string attempt_id;  // empty for none
};

// Delivers what is ready, and dead-letters the exhausted messages that it meets on the way. If it did that and
// returns nothing, a second call may find more once they have left. Fails with over_limit when a standard queue has
// too many messages in flight.
[[nodiscard]] Outcome<std::vector<Snapshot>> receive(Queue& queue, const ReceiveOptions& options, Turn& turn);

// When the passing of time alone may next give a receive something.
[[nodiscard]] Timestamp next_wake(Queue& queue, Timestamp now);

}  // namespace nixie::queue
