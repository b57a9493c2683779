#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "redrive/journal.h"
#include "redrive/rate_control.h"
#include "redrive/sink.h"
#include "redrive/source.h"

namespace nixie::redrive {

struct Verdict {
  enum class Kind : std::uint8_t {
    take,
    keep,
    wait,  // keep it, and let no later letter of its group overtake it
    fail,
  };

  Kind kind = Kind::take;
  std::string reason;  // for the user; may be empty unless it failed
};

// One step of selecting, editing or routing. The first verdict that is not `take` stands.
using Stage = std::function<Verdict(Letter&)>;

// Counts by reason. Once there are too many reasons, the rest share one.
struct Reasons {
  struct Entry {
    std::uint64_t count = 0;
    std::string example;  // a message's id
  };

  void add(const std::string& reason, const std::string& id, std::uint64_t count = 1);

  std::map<std::string, Entry> entries;
};

// When a run has ended, seen = delivered + kept + failed.
struct Outcome {
  enum class Stop : std::uint8_t { none, limit, interrupted, out_of_time, bouncing, error };

  std::uint64_t expected = 0;  // 0 if unknown
  std::uint64_t seen = 0;
  std::uint64_t delivered = 0;
  std::uint64_t kept = 0;
  std::uint64_t failed = 0;

  std::uint64_t selected = 0;
  std::uint64_t earlier = 0;    // of the delivered, by an earlier run
  std::uint64_t blocked = 0;    // of the kept, selected but behind a kept or failed letter of their group
  std::uint64_t unreached = 0;  // never seen
  std::string why_unreached;
  std::uint64_t newcomers = 0;
  std::uint64_t bounced = 0;
  Reasons failures;
  Reasons reasons_kept;
  std::map<std::string, std::uint64_t> destinations;
  std::set<std::string> in_doubt;   // may have been sent twice
  std::set<std::string> undeleted;  // delivered and still in the source; they count as failed
  bool owes = false;                // a later run needs this one's journal

  Stop stop = Stop::none;
  std::string error;

  [[nodiscard]] bool complete() const {
    return (stop == Stop::none || stop == Stop::limit) && failed + blocked + unreached == 0;
  }
};

struct Job {
  Source& source;
  std::vector<Stage> stages;
  Sink& sink;
  RateControl& rate;
  client::Sqs* sqs = nullptr;                // null if nothing uses the network
  Journal* journal = nullptr;                // null if the sink only looks
  bool respects_groups = true;               // false for a look that may show what lies behind a kept letter
  std::optional<client::QueueInfo> watched;  // the queue that redriven letters would come back to
  std::uint64_t limit = UINT64_MAX;
  Instant deadline = Instant::max();
  std::function<bool()> interrupted;
  std::function<Fallible<>(const Letter&, const std::string& text)> on_log;  // for receipts that have one
  std::function<void(const Outcome&)> on_progress;
  Notify notify;
};

// Reads, selects, edits, delivers and settles. Nothing is removed until the sink has confirmed it, and on return the
// source holds nothing.
[[nodiscard]] Outcome run(Job job);

}  // namespace nixie::redrive
