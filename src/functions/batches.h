#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "filter/pattern.h"
#include "functions/lease.h"
#include "functions/payloads.h"
#include "functions/trigger.h"

// What a trigger does with its queue: it receives messages, shows them as records, and settles them by the reply.
namespace nixie::functions {

// What one receive gave. In a FIFO queue, no two hold messages of the same group.
using Haul = std::vector<queue::Snapshot>;

// Up to `messages`, in hauls of at most a batch, and not much more than one payload's worth of bytes. They stay hidden
// for one run of a function with that timeout, even if the queue's visibility timeout is shorter.
[[nodiscard]] queue::Outcome<std::vector<Haul>> take_hauls(queue::Queue& source, const Trigger& trigger,
                                                           std::chrono::seconds timeout, std::size_t messages,
                                                           queue::Turn& turn);

// Called each second, keeps messages hidden, unless the handler has set their visibility itself. `renewed` counts the
// leases dealt with, across reads.
[[nodiscard]] queue::Outcome<> renew(queue::Queue& source, std::span<const Lease> leases, std::size_t& renewed,
                                     Timestamp now);

// A received message, and what is to become of it.
struct Item {
  enum class Fate : std::uint8_t { untried, done, failed };

  Lease lease;
  std::string message_id;
  std::string record;  // as the function sees it
  Fate fate = Fate::untried;
  std::string error;
};

// Turns the messages of a trigger's queue into items. Thread-safe.
class Recorder {
 public:
  explicit Recorder(const Trigger& trigger);

  // An item that the filters do not want is done already, and has no record.
  [[nodiscard]] Item item_of(const queue::Snapshot& snapshot, queue::QueueId source) const;

 private:
  queue::QueueName source_;
  std::vector<filter::Pattern> patterns_;
};

// How many of the first items fit in one payload: at least one.
[[nodiscard]] std::size_t count_that_fit(std::span<const Item> items);
[[nodiscard]] std::string event_of(std::span<const Item> items);

// Sets the fate of each item that the function was given.
void judge(std::span<Item> items, const Completion& completion, bool reports_item_failures);

// Deletes what is done. What failed gets its error, and comes back when the visibility timeout ends. What is untried
// comes back now, and is owed a delivery. `settled` counts the items dealt with, across reads.
[[nodiscard]] queue::Outcome<> settle(queue::Queue& source, std::span<const Item> items, std::size_t& settled,
                                      Timestamp now);

}  // namespace nixie::functions
