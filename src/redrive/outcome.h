#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace nixie::redrive {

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

  // For a replay, which passes over the queue again and again. What is kept or has failed is met on every pass, so
  // only the last pass counts for those.
  void add_pass(Outcome pass);

  [[nodiscard]] bool complete() const {
    return (stop == Stop::none || stop == Stop::limit) && failed + blocked + unreached == 0;
  }
};

}  // namespace nixie::redrive
