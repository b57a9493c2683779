#pragma once

#include <string>
#include <vector>

#include "topic/topics.h"

// The way of one message to one subscriber, and to its dead-letter queue. Queues and functions are reached by
// transfers, on the subscription's lanes, unless the queue is at hand. Letters for webhooks and mail wait in the
// subscription's hidden queue.
namespace nixie::topic {

// What a letter's headers say of it. It travels in the place of the deduplication id, which no standard queue reads,
// so it is still there when a dead letter is redriven.
struct Label {
  std::string_view type;
  std::string_view message_id;
  bool raw = false;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] static Label of(const queue::Content& content);
};

// Null at the server's limit of queues, if it had to be made.
[[nodiscard]] queue::Queue* hidden_queue_of(Topics& topics, const Subscription& subscription, Timestamp now);

// The content is what the endpoint is to get.
void forward(Topics& topics, const Subscription& subscription, const queue::Message& message, queue::Turn& turn);

// For a message that comes back from the subscription's dead-letter queue.
void forward_again(Topics& topics, const Subscription& subscription, queue::Message message, queue::Turn& turn);

// Counts a failed notification, and sends it to the dead-letter queue if there is one.
void give_up(Topics& topics, const Subscription& subscription, queue::Message message,
             std::vector<queue::Attempt> attempts, Timestamp now);

// For a message that has a death record. Without a dead-letter queue it is dropped.
void send_dead_letter(Topics& topics, const Subscription& subscription, const queue::Message& message);

// For a subscription that is about to end: sends some of the letters that wait to its dead-letter queue, if it has
// one. False if there are more, for another call once these have landed. `began` is the time of the first call.
[[nodiscard]] queue::Outcome<bool> rescue_waiting(Topics& topics, const Subscription& subscription, Timestamp began,
                                                  queue::Turn& turn);

// Acts on the fate of a parcel. Dead letters that found no queue wait in the hidden one, to be sent again.
void finish_forwarding(Topics& topics, const Subscription& subscription, const queue::Outbox::Parcel& parcel,
                       Timestamp now);

}  // namespace nixie::topic
