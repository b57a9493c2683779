#pragma once

#include <string>

#include "options.h"

namespace nixie::load {

// Each returns its figures as a JSON object, and throws std::runtime_error if the server does anything wrong.

[[nodiscard]] std::string send_all(const Options& options);

// Receives and deletes. Each message must come once, unchanged, and in its group's order.
[[nodiscard]] std::string consume(const Options& options);

// Sends the messages and then consumes them, again and again until the seconds have passed.
[[nodiscard]] std::string cycle(const Options& options);

// Half of the connections send for the seconds while the others long-poll. At most Options::messages wait at a time.
[[nodiscard]] std::string stream(const Options& options);

// Receives each message once and leaves it visible, as a consumer that fails, until all have been dead-lettered.
[[nodiscard]] std::string fail_all(const Options& options);

// Sends 200 single messages a second, until standard input ends or all are sent, and reports their latency.
[[nodiscard]] std::string probe(const Options& options);

// Parks a long poll on each connection, and for the seconds times how long a send takes to reach one of them.
[[nodiscard]] std::string wake(const Options& options);

}  // namespace nixie::load
