#include "topic/annex.h"

#include "topic/fan_out.h"
#include "topic/forwarding.h"

namespace nixie::topic {

queue::Outcome<> TopicAnnex::prepare(const QueueName& target, std::span<const Bytes> parcels, queue::Turn& turn) {
  Topic* topic = target.is_fifo() ? nullptr : find(target);
  if (topic == nullptr) return {};
  return prepare_arrivals(*this, *topic, parcels, turn);
}

bool TopicAnnex::accept(const QueueName& target, std::span<const Bytes> parcels, queue::Turn& turn) {
  if (Topic* topic = target.is_fifo() ? nullptr : find(target)) {
    publish_arrivals(*this, *topic, parcels, turn);
    return true;
  }
  const Subscription* subscription = find_subscription(target);
  if (subscription == nullptr || subscription->standing != Standing::confirmed) return false;
  for (const Bytes& parcel : parcels) {
    for (const queue::Traveller& traveller : queue::ParcelContents::decode(*parcel).travellers) {
      forward_again(*this, *subscription, traveller.message, turn);
    }
  }
  return true;
}

void TopicAnnex::settled(const queue::LaneKey& lane, const queue::Outbox::Parcel& parcel, Timestamp now) {
  const Subscription* subscription = find_source(lane.source);
  if (subscription == nullptr) return;
  finish_forwarding(*this, *subscription, parcel, now);
  forget_if_done(*subscription);
}

}  // namespace nixie::topic
