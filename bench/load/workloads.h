#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "connections.h"

namespace nixie::load {

struct Options {
  Target target;
  std::string queue_url;
  std::string topic_arn;
  std::size_t connections = 64;
  std::uint64_t messages = 0;  // numbered from zero
  std::size_t bytes = 1024;
  std::size_t batch = 10;  // 1 uses the calls that have no batch form
  std::size_t groups = 0;  // of a FIFO queue
  std::uint64_t take = 0;  // stop consuming after about so many; zero for all
  bool only_bad_mode = false;
  bool enveloped = false;  // by a topic
};

// Each returns its figures as a JSON object, and throws std::runtime_error if the server does anything wrong.

[[nodiscard]] std::string send_all(const Options& options);

// In batches, with the attributes kind ("order") and amount (0 to 999).
[[nodiscard]] std::string publish_all(const Options& options);

// Receives and deletes. Each message must come once, unchanged, and in its group's order.
[[nodiscard]] std::string consume(const Options& options);

// Receives each message once, as a consumer that fails, and leaves it visible.
[[nodiscard]] std::string fail_all(const Options& options);

// Sends 200 single messages a second, until standard input ends or all are sent, and reports their latency.
[[nodiscard]] std::string probe(const Options& options);

}  // namespace nixie::load
