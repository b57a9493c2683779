#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nixie::load {

// A series of SQS or SNS calls. Its functions throw std::runtime_error at anything that a correct server would not do.
class Workload {
 public:
  virtual ~Workload() = default;

  // Appends the JSON of the next call for an idle connection and returns its action; empty if there is none for now.
  virtual std::string_view next(std::size_t connection, std::string& json) = 0;

  // `json` is followed by readable bytes enough for simdjson.
  virtual void on_reply(std::size_t connection, std::string_view json) = 0;

  // Whether its calls are forms of the Query protocol instead, and its replies XML.
  [[nodiscard]] virtual bool speaks_query() const { return false; }

  // Once it is true, calls that are still open are abandoned.
  [[nodiscard]] virtual bool done() const = 0;
};

struct Target {
  std::vector<std::uint16_t> ports;  // connections take them in turn
  std::string secret;                // if there is one, JSON calls are signed with it, as the key "bench"
};

// Runs `workload` against 127.0.0.1, one call at a time on each connection, and returns the seconds that it took.
// It speaks just enough HTTP for that, so that it costs less than any server it measures.
// Throws std::runtime_error at a status other than 200, a lost connection, or a minute without a reply.
double drive(Workload& workload, const Target& target, std::size_t connections);

}  // namespace nixie::load
