#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "functions/event.h"
#include "functions/function.h"
#include "functions/payloads.h"
#include "queue/message.h"
#include "queue/outcome.h"

// Asynchronous invocation. Events wait in the function's hidden queue: in flight while they run, and delayed until a
// retry. One that has ended gives way to its letters: see letters.h.
namespace nixie::functions {

[[nodiscard]] queue::QueueConfig event_queue_config();

// Returns the request id.
[[nodiscard]] aws::Result<Uuid> submit_event(const Function& function, queue::Queue& events, std::string_view qualifier,
                                             std::string_view payload, queue::Turn& turn);

// A message from a topic, an alarm, another function or a dead-letter queue.
void accept_event(const Function& function, queue::Queue& events, std::string_view qualifier,
                  const queue::Message& message, Timestamp now);

struct Handout {
  std::vector<Event> events;
  bool idle = true;        // nothing was waiting
  bool throttled = false;  // reserved concurrency allowed no look
};

// Up to `most` events, within what reserved concurrency leaves when `admitted` invocations are under way. On the way
// it gives up on events that may not run, and sends letters that have come back on their way again.
[[nodiscard]] queue::Outcome<Handout> take_events(const Function& function, queue::Queue& events, std::size_t most,
                                                  std::size_t admitted, queue::Turn& turn);

// Ends the event, or sets the time of its next attempt.
[[nodiscard]] queue::Outcome<> finish_event(const Function& function, queue::Queue& events, const Event& event,
                                            const Completion& completion, queue::Turn& turn);

// For a queue that has been made or loaded. Events that were running are due again at once.
void prepare_event_queue(queue::Queue& events);

}  // namespace nixie::functions
