#include "shard/courier.h"

#include "shard/ask.h"

namespace nixie::shard {

queue::Outcome<queue::Receipt> take_shipment(queue::Catalog& catalog, queue::Turn& turn,
                                             const queue::Shipment& shipment) {
  NIXIE_TRY(catalog.prepare(shipment, turn));
  return catalog.accept(shipment, turn.now, std::move(turn.prepared));
}

Detached ship(Caller caller, queue::Shipment shipment, Environment::Delivered delivered) {
  const queue::QueueName target = shipment.lane.target;
  auto shipped = ask_owner<take_shipment>(caller, target, std::move(shipment));
  auto receipt = co_await shipped;
  delivered(std::move(receipt));
}

}  // namespace nixie::shard
