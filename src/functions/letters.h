#pragma once

#include <string>
#include <string_view>

#include "functions/event.h"
#include "functions/payloads.h"
#include "queue/outcome.h"
#include "queue/slot.h"

// What an event leaves behind: a dead letter, a destination record, or both. Each letter takes the event's place in
// the hidden queue and departs from there, so one that its target refuses stays, and is sent again by itself.
namespace nixie::functions {

struct Ending {
  std::string_view condition;
  std::size_t attempts = 0;
  int status = 200;
  std::string error;                 // empty for a success
  const Completion* last = nullptr;  // null if no attempt led to it
};

// Whether a failed event has a dead-letter target or a destination to go to.
[[nodiscard]] bool keeps_failures(const Function& function, std::string_view qualifier);

// Removes the event's slot, and sends its letters.
void end_event(const Function& function, queue::Queue& events, queue::Slot& slot, const Event& event,
               const Ending& ending, queue::Turn& turn);

[[nodiscard]] bool is_letter(const queue::Snapshot& snapshot);

// For a letter that has just been received. It goes to the target that the function has by now, if it has one.
void resend_letter(const Function& function, queue::Queue& events, queue::Slot& slot, const queue::Snapshot& snapshot,
                   queue::Turn& turn);

}  // namespace nixie::functions
