#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"
#include "client/json.h"
#include "client/settings.h"

namespace nixie::client {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

struct CallError : Failure {
  enum class Kind : std::uint8_t {
    transient,  // throttled, or the server or the network failed
    denied,     // permissions or credentials
    no_such_queue,
    refused,  // anything else: the same call would fail again
  };

  Kind kind = Kind::refused;
  std::string code;
  bool in_doubt = false;  // the server may have acted on the call
};

template <class T>
using Called = std::expected<T, CallError>;

template <class T>
using Handler = std::move_only_function<void(Called<T>)>;

// Whether an error code, of a call or of one entry of a batch, asks the caller to slow down.
[[nodiscard]] bool is_throttling(std::string_view code);

// Signed calls in SQS's JSON protocol, to any region, many at once. Handlers run only inside run(). Not thread-safe.
class Connection {
 public:
  struct Call {
    std::string target;  // like "AmazonSQS.SendMessageBatch"
    std::string region;
    std::string resource;  // for error messages
    std::string body;
    bool repeatable = true;  // if so, a transient failure is tried again until patience runs out
    Duration timeout = std::chrono::seconds(30);
  };

  // Valid while its handler runs.
  struct Reply {
    Json json;
    std::string_view text;
    bool repeated = false;  // an earlier try of this call may have taken effect
  };

  // Counts since the start, for callers that watch for changes.
  struct Troubles {
    std::uint64_t throttled = 0;
    std::uint64_t lost_replies = 0;
  };

  // How long a server that has answered before may keep failing. It is enough for a restart.
  static constexpr Duration patience = std::chrono::seconds(20);

  explicit Connection(Settings settings);
  ~Connection();

  void call(Call call, Handler<Reply> handler);

  // Writes the calls that can be written now, and runs no handler.
  void flush();

  // Runs the handlers that are due, waiting up to `longest` if there are none.
  void run(Duration longest);

  // Gives `start` a handler, and returns what that is called with.
  template <class T, class Start>
  Called<T> wait(Start start) {
    std::optional<Called<T>> result;
    start([&result](Called<T> value) { result = std::move(value); });
    while (!result) run(std::chrono::seconds(1));
    return std::move(*result);
  }

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] Fallible<std::string> endpoint(std::string_view region) const;
  [[nodiscard]] Troubles troubles() const;

  // Whether the last reply came from Nixie.
  [[nodiscard]] bool is_nixie() const;

  // Our clock, or the server's if its Date header disagrees with ours.
  [[nodiscard]] Timestamp server_time() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::client
