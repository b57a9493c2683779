#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "queue/ids.h"
#include "queue/message.h"

// What passes between two shards when messages change queue. docs/architecture.md explains the protocol.
namespace nixie::queue {

struct LaneKey {
  QueueId source;
  QueueName target;

  auto operator<=>(const LaneKey&) const = default;
  auto operator<=>(QueueId other) const { return source <=> other; }
};

// Why a parcel's messages are leaving, which decides what their source does if they come back.
// A notification has no source queue, and arrives as a send does.
enum class Errand : std::uint8_t { dead_letter, move_task, replay, redrive, notification };

// A message as its target is to store it.
struct Traveller {
  Sequence source_sequence = 0;
  Timestamp sent_at;  // zero: the time of arrival
  std::uint32_t receive_count = 0;
  Timestamp first_received_at;
  Message message;  // a zero id: a new one

  void write(ByteWriter& out) const;
  [[nodiscard]] static Traveller read(ByteReader& in);
};

// A parcel's record. The travellers point into it.
struct ParcelContents {
  Errand errand = Errand::dead_letter;
  std::vector<Traveller> travellers;

  [[nodiscard]] static std::string new_record(Errand errand);
  [[nodiscard]] static ParcelContents decode(std::string_view record);
};

// The oldest unsettled parcels of a lane, numbered from `first`. With none, the lane has closed for good.
struct Shipment {
  LaneKey lane;
  std::uint64_t first = 0;
  std::vector<Bytes> parcels;
  std::uint64_t pass = 0;  // see Receipt
};

// The target's verdict on every unsettled parcel up to `through`. If that is zero, the target did not know the lane and
// took nothing: the source is to commit, which proves that the lane is still its own, and ship again with the `pass`.
struct Receipt {
  std::uint64_t through = 0;
  bool landed = false;         // or else there is no such queue
  std::size_t size_limit = 0;  // unless zero, notifications larger than this were left out
  std::uint64_t pass = 0;      // how many lanes had closed at the target when it learnt of this one
};

}  // namespace nixie::queue
