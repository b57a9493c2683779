#pragma once

#include <any>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "aws/error.h"
#include "base/bytes.h"
#include "base/time.h"
#include "queue/ids.h"

namespace nixie::queue {

struct Queue;

// Records that are not in memory. The caller reads them, hands them to the queue's backlog and makes the same call
// again. What the call did before it asked is complete in itself and is not done twice.
struct Need {
  QueueId queue{};
  std::optional<SegmentNumber> segment;  // the chunk states of this segment, or else
  std::vector<Sequence> chunks;          // the bodies of these chunks
  std::uint64_t after_batch = 0;         // the store has them once this batch has committed
  std::vector<Bytes> held;               // bodies that the call also needs: alive for as long as this is
  std::function<void()> chore;           // instead of any record: slow work to be done off the shard's thread
};

using Stop = std::variant<aws::Error, Need>;

template <class T = void>
using Outcome = std::expected<T, Stop>;

// What became of a parcel of departing messages.
enum class Fate : std::uint8_t { on_its_way, landed, refused };
using Ticket = std::shared_ptr<const Fate>;

// One request's dealings with a queue, through however many calls.
struct Turn {
  Timestamp now;
  std::vector<Ticket> departures;  // the parcels that it put messages in
  std::any prepared;               // see Annex::prepare
};

}  // namespace nixie::queue
