#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "client/call.h"
#include "client/settings.h"

namespace nixie::client {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

// Signed calls to any service and region, many at once. Handlers run only inside run(). Not thread-safe.
class Connection {
 public:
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

  // One unsigned POST, to a subscriber. Any status but 2xx is an error.
  void post(std::string url, std::vector<std::string> headers, std::string body, Handler<void> handler);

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

  // What `decode` makes of the reply to a call.
  template <class T, class Decode>
  Called<T> call_and_wait(Call one, Decode decode) {
    return wait<T>([&](Handler<T> handler) { call(std::move(one), decoding(std::move(handler), std::move(decode))); });
  }

  // Calls `start(item, done)` for each item, a few at a time, and returns when each has called `done`.
  template <class Items, class Start>
  void for_each(Items&& items, std::size_t most_at_once, Start start) {
    std::size_t open = 0;
    for (auto& item : items) {
      while (open >= most_at_once) run(std::chrono::seconds(1));
      ++open;
      start(item, [&open] { --open; });
    }
    while (open > 0) run(std::chrono::seconds(1));
  }

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] Fallible<std::string> endpoint(Api api, std::string_view region) const;
  [[nodiscard]] Troubles troubles() const;

  // Whether SQS's last reply came from Nixie.
  [[nodiscard]] bool is_nixie() const;

  // Our clock, or the server's if its Date header disagrees with ours.
  [[nodiscard]] Timestamp server_time() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::client
