#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace nixie::load {

using Clock = std::chrono::steady_clock;

struct Call {
  std::string_view action;
  bool query = false;  // whether the body is a form, not JSON
  std::string body;
};

// A series of SQS or SNS calls. Its functions throw std::runtime_error at anything that a correct server would not do.
class Workload {
 public:
  virtual ~Workload() = default;

  // Writes the next call, for an idle connection. False if there is none until a reply comes.
  virtual bool next(std::size_t connection, Call& call) = 0;

  // `reply` is followed by readable bytes enough for simdjson.
  virtual void on_reply(std::size_t connection, std::string_view reply) = 0;

  [[nodiscard]] virtual bool done() const = 0;
};

struct Target {
  std::vector<std::uint16_t> ports;  // connections take them in turn
  std::string secret;                // if there is one, JSON calls are signed with it, as the key "bench"
};

// Connections to 127.0.0.1, with one call at a time on each. They speak just enough HTTP for that, so that they cost
// less than any server they measure.
class Connections {
 public:
  Connections(const Target& target, std::size_t count);
  ~Connections();

  // Runs `workload` until it is done. If calls are still open then, the connections are of no further use.
  // Throws std::runtime_error at a status other than 200, a lost connection, or a minute without a reply.
  void run(Workload& workload);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace nixie::load
