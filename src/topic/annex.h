#pragma once

#include "topic/topics.h"

namespace nixie::topic {

// A shard's topics at both ends of transfers: what arrives for them, and the receipts for what they have sent.
class TopicAnnex final : public Topics {
 public:
  explicit TopicAnnex(queue::Catalog& catalog) : Topics(catalog) {}

  [[nodiscard]] queue::Outcome<> prepare(const QueueName& target, std::span<const Bytes> parcels,
                                         queue::Turn& turn) override;
  [[nodiscard]] bool accept(const QueueName& target, std::span<const Bytes> parcels, queue::Turn& turn) override;
  void settled(const queue::LaneKey& lane, const queue::Outbox::Parcel& parcel, Timestamp now) override;
};

}  // namespace nixie::topic
