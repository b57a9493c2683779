#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/result.h"
#include "queue/ids.h"

// The JSON that goes into a function and comes out of it.
namespace nixie::functions {

inline constexpr std::size_t max_payload_bytes = 6 << 20;
inline constexpr std::size_t max_event_bytes = 1 << 20;  // of an asynchronous invocation
inline constexpr std::size_t max_payload_depth = 1000;

// How one invocation ended.
struct Completion {
  enum class Kind : std::uint8_t {
    success,
    function_error,
    interrupted,  // through no fault of the function's, so it does not count as an attempt
  };

  Kind kind = Kind::interrupted;
  std::string payload;  // the reply, an error document, or why it was interrupted
  std::chrono::microseconds took{};
  std::string log_tail;  // if it was asked for

  [[nodiscard]] static Completion error(std::string_view type, std::string_view message);
};

// What an error document says, as UTF-8 of at most a kilobyte each.
struct Fault {
  std::string type;
  std::string message;

  // A payload of another shape becomes the message.
  [[nodiscard]] static Fault of(std::string_view payload);

  // "Type: message". Never empty.
  [[nodiscard]] std::string text() const;
};

[[nodiscard]] Fallible<> check_json(std::string_view text);

// `text` if it is JSON, or else a JSON string that holds it. Either is fit for a message.
[[nodiscard]] std::string as_json(std::string_view text);

// The message ids in a reply's batchItemFailures. Fails if the reply is malformed, which fails the whole batch.
[[nodiscard]] Fallible<std::set<std::string>> item_failures_of(std::string_view reply);

// The event inside `body`, byte for byte, if that is a destination record of `function`.
[[nodiscard]] std::optional<std::string_view> event_in_record(std::string_view body, const queue::QueueName& function);

}  // namespace nixie::functions
