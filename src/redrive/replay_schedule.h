#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/backoff.h"
#include "redrive/stage.h"

namespace nixie::redrive {

// Decides, on each pass over a dead-letter queue, which letters are due to go home. A letter waits in the queue, where
// it is safe, so a wait can be of any length and a FIFO queue needs no delay of its own.
class ReplaySchedule {
 public:
  static constexpr std::string_view counter = "dlq-replays";

  // Nixie counts redrives by itself. Elsewhere the count travels in the attribute `counter`.
  ReplaySchedule(Backoff backoff, std::uint32_t attempts, bool server_counts)
      : backoff_(backoff), attempts_(attempts), server_counts_(server_counts) {}

  // Forgets the letters that the last pass did not meet.
  void begin_pass();

  [[nodiscard]] Verdict judge(const Letter& letter, Timestamp now);

  // Counts the replay in a letter that is about to go.
  [[nodiscard]] Verdict stamp(Letter& letter) const;

  // When the first of this pass's waiting letters is due.
  [[nodiscard]] Timestamp next_due() const { return next_due_; }

 private:
  Backoff backoff_;
  std::uint32_t attempts_;
  bool server_counts_;
  // SQS does not say when a message died, so its wait starts when it is first seen.
  std::unordered_map<std::string, Timestamp> first_seen_;
  std::unordered_map<std::string, Timestamp> last_pass_;
  std::unordered_set<std::string> waiting_groups_;
  Timestamp next_due_ = never;
};

}  // namespace nixie::redrive
