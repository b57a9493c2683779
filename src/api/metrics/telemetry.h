#pragma once

#include <chrono>

namespace nixie::api {

// Thread-safe.
class Telemetry {
 public:
  void note_commit(std::chrono::nanoseconds /*took*/) {}
};

}  // namespace nixie::api
