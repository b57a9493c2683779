#pragma once

#include "delivery/carrier.h"

namespace nixie::delivery {

// A Carrier::Send. Any 2xx is a delivery. A 5xx, a 429 and a failure to connect are retried; other replies are final.
void call_webhook(http::Client& client, const queue::QueueName& subscription, const topic::Round& round,
                  const queue::Message& letter, Carrier::Done done);

}  // namespace nixie::delivery
