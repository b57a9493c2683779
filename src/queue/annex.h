#pragma once

#include <span>

#include "queue/outbox.h"
#include "queue/records.h"

namespace nixie::queue {

// Another service's state in a shard: its topics, alarms or functions. An annex is as pure as a queue, writes to the
// same open batch, and is dropped and loaded again with its catalog. Not thread-safe.
class Annex {
 public:
  virtual ~Annex() = default;

  // After the queues have loaded. Throws DamagedRecord.
  virtual void load(const Scan& scan) = 0;

  // Erases everything.
  virtual void clear(Timestamp now) = 0;

  // Asked after every turn of the shard, so it must be quick. Upkeep that leaves it due is called again at once.
  [[nodiscard]] virtual Timestamp next_upkeep() const { return never; }
  virtual void upkeep(Turn& /*turn*/) {}

  // Before the open batch ends.
  virtual void flush() {}

  // Whether `source` is a living resource of this annex. The lanes of any other close once they are empty.
  [[nodiscard]] virtual bool owns(QueueId /*source*/) const { return false; }

  // Asks for the chores that would make `accept` slow, and keeps their results in `turn.prepared`. Changes nothing
  // else.
  [[nodiscard]] virtual Outcome<> prepare(const QueueName& /*target*/, std::span<const Bytes> /*parcels*/,
                                          Turn& /*turn*/) {
    return {};
  }

  // Takes in parcels for a name that is not an SQS queue's. False if no resource of this annex has it.
  [[nodiscard]] virtual bool accept(const QueueName& /*target*/, std::span<const Bytes> /*parcels*/, Turn& /*turn*/) {
    return false;
  }

  // Hears the fate of each parcel whose source is not a living queue.
  virtual void settled(const LaneKey& /*lane*/, const Outbox::Parcel& /*parcel*/, Timestamp /*now*/) {}
};

}  // namespace nixie::queue
