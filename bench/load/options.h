#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "connections.h"

namespace nixie::load {

struct Options {
  // So many consecutive numbers share a queue and a group.
  static constexpr std::uint64_t run_length = 10;

  Target target;
  std::string queue_url;  // with several queues, what their URLs have before the index
  std::string topic_arn;
  std::size_t queues = 1;
  std::size_t connections = 64;
  std::size_t batch = 10;  // 1 uses the calls that have no batch form
  bool query = false;
  double seconds = 1;

  std::uint64_t messages = 10'000;  // numbered from zero
  std::size_t bytes = 1024;
  bool escapes = false;
  std::size_t attributes = 0;
  std::size_t groups = 0;
  bool group_each = false;
  std::uint64_t min_delay_seconds = 0;
  std::uint64_t max_delay_seconds = 0;

  std::uint64_t take = 0;  // stop consuming after so many; zero for all
  bool shuffled = false;   // receive all, then delete in random order
  bool only_bad_mode = false;
  bool enveloped = false;  // by a topic

  [[nodiscard]] bool fifo() const { return queue_url.ends_with(".fifo"); }
  [[nodiscard]] bool ordered() const { return fifo() && groups > 0; }

  [[nodiscard]] std::string url_of(std::size_t queue) const {
    return queues > 1 ? queue_url + std::to_string(queue) : queue_url;
  }
  [[nodiscard]] std::size_t queue_of(std::uint64_t number) const { return number / run_length % queues; }
  [[nodiscard]] std::uint64_t group_of(std::uint64_t number) const {
    return groups > 0 ? number / run_length % groups : number;
  }
  [[nodiscard]] std::uint64_t next_in_group(std::uint64_t number) const {
    return ++number % run_length != 0 ? number : number + (groups - 1) * run_length;
  }
};

// Of messages, from `first` up to but not including `end`.
struct Numbers {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

}  // namespace nixie::load
