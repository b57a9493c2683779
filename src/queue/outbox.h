#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/changes.h"
#include "queue/outcome.h"
#include "queue/transfer.h"

namespace nixie::queue {

// The source's side of transfers, for all queues of a shard. A parcel holds whole copies of its messages, so it
// finishes its way even if its source is purged or deleted.
class Outbox {
 public:
  struct Parcel {
    std::uint64_t number = 0;
    Errand errand = Errand::dead_letter;
    std::vector<Sequence> sequences;  // of its messages in the source
    std::uint64_t batch = 0;          // that stores it
    std::shared_ptr<Fate> fate = std::make_shared<Fate>(Fate::on_its_way);
    std::size_t size_limit = 0;  // of its receipt
    std::string filling;
    Bytes record;  // null while it is filling
  };

  Outbox(Changes& changes, const std::uint64_t& batch) : changes_(changes), batch_(batch) {}

  Ticket add(const LaneKey& key, Errand errand, const Traveller& traveller);
  void flush();

  // What may be sent once batches up to `committed` are safe. Each lane then waits for `settle` or `reopen`.
  [[nodiscard]] std::vector<Shipment> take_shipments(std::uint64_t committed);

  // Erases the parcels that the receipt covers, oldest first, and hands each to `finish` once it has gone.
  void settle(const LaneKey& key, Receipt receipt, const std::function<void(const Parcel&)>& finish);

  // For a shipment that got no receipt: it is offered again.
  void reopen(const LaneKey& key);

  // Closes the lanes of a deleted queue, once they are empty.
  void retire(QueueId source);

  [[nodiscard]] bool idle() const { return busy_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t bytes_from(QueueId source) const;
  [[nodiscard]] bool carries(QueueId source, Errand errand) const;

  void restore_lane(const Record& record, bool source_exists);
  void restore_parcel(const Record& record);

 private:
  struct Lane {
    std::uint64_t next_number = 1;
    std::list<Parcel> parcels;
    std::size_t bytes = 0;
    std::uint64_t changed_in_batch = 0;  // by a settlement or by retiring
    std::uint64_t pass = 0;              // see Receipt
    bool in_transit = false;
    bool retired = false;
  };

  void seal(const LaneKey& key, Lane& lane);
  void store(const LaneKey& key, const Lane& lane);

  Changes& changes_;
  const std::uint64_t& batch_;
  std::map<LaneKey, Lane, std::less<>> lanes_;
  std::set<LaneKey> busy_;  // have parcels, or are yet to close
  std::size_t bytes_ = 0;
};

}  // namespace nixie::queue
