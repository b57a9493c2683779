#pragma once

#include <optional>
#include <vector>

#include "queue/message.h"
#include "queue/outcome.h"

namespace nixie::queue {

// The part of a listing that is still to come.
struct BrowseCursor {
  QueueId queue{};
  Sequence next = 0;
  Sequence end = 0;
};

struct Browsed {
  Snapshot snapshot;
  std::vector<Attempt> attempts;
};

struct BrowsePage {
  QueueId queue{};
  std::chrono::seconds retention{};
  std::vector<Browsed> messages;  // may be empty before the last page
  std::optional<BrowseCursor> rest;
  Sequence end = 0;  // of the whole listing
};

// Reads messages in arrival order without changing them. Departing messages are left out.
[[nodiscard]] Outcome<BrowsePage> browse(Queue& queue, const std::optional<BrowseCursor>& from, std::size_t most,
                                         const std::vector<Phase>& phases, Timestamp now);

}  // namespace nixie::queue
