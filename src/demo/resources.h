#pragma once

#include <string>

#include "queue/catalog.h"

// The demo's queues, topics and alarms, made directly in a shard's catalog so that they can be dated in the past.
namespace nixie::demo {

// Does nothing if the queue exists.
[[nodiscard]] aws::Result<> create_queue(queue::Catalog& catalog, const queue::QueueName& name, StringMap attributes,
                                         Timestamp now);

// The topics must have a signer.
[[nodiscard]] aws::Result<> create_topic(queue::Catalog& catalog, const std::string& arn,
                                         const queue::QueueName& subscriber, queue::Turn& turn);

// An alarm that is on from the turn's time until the queue is empty.
[[nodiscard]] aws::Result<> raise_alarm(queue::Catalog& catalog, const queue::QueueName& queue,
                                        const std::string& topic_arn, queue::Turn& turn);

}  // namespace nixie::demo
