#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>

#include "api/actions.h"

namespace nixie::api {

// Thread-safe.
class LatencyHistogram {
 public:
  // Upper bounds, in seconds. The last two are for long polls.
  static constexpr std::array bounds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                     0.05,   0.1,     0.25,   0.5,   1.0,    2.5,   10.0, 25.0};

  void note(std::chrono::nanoseconds took);

  // Of one bucket alone. The one after the last bound has none.
  [[nodiscard]] std::uint64_t count(std::size_t bucket) const { return counts_.at(bucket); }
  [[nodiscard]] double total_seconds() const { return static_cast<double>(nanoseconds_) / 1e9; }

 private:
  std::array<std::atomic<std::uint64_t>, bounds.size() + 1> counts_{};
  std::atomic<std::uint64_t> nanoseconds_ = 0;
};

// How long requests and commits take. Thread-safe.
class Telemetry {
 public:
  struct Requests {
    std::string_view service;
    std::string_view action;
    LatencyHistogram latency;
    std::atomic<std::uint64_t> client_errors = 0;
    std::atomic<std::uint64_t> server_errors = 0;
  };

  Telemetry();

  // Lambda's requests, which are known by their paths, count together under a null action.
  void note_request(const Actions::Entry* action, int status, std::chrono::nanoseconds took);
  void note_commit(std::chrono::nanoseconds took) { commits_.note(took); }

  [[nodiscard]] const std::deque<Requests>& requests() const { return requests_; }
  [[nodiscard]] const LatencyHistogram& commits() const { return commits_; }

 private:
  std::deque<Requests> requests_;
  std::unordered_map<const Actions::Entry*, Requests*> by_action_;
  LatencyHistogram commits_;
};

}  // namespace nixie::api
