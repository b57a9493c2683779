#pragma once

#include <string_view>

#include "queue/outcome.h"

// What a consumer does with a receipt handle.
namespace nixie::queue {

// Succeeds too if the message has gone.
[[nodiscard]] Outcome<> delete_message(Queue& queue, std::string_view handle, Timestamp now);

// What a consumer says about a delivery that failed.
struct Verdict {
  std::string error;  // empty for none
  bool dead_letter = false;
};

[[nodiscard]] Outcome<> change_visibility(Queue& queue, std::string_view handle, std::chrono::seconds timeout,
                                          const Verdict& verdict, Turn& turn);

}  // namespace nixie::queue
