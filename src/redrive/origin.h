#pragma once

#include <string>

#include "client/message.h"
#include "redrive/target.h"

// Where a dead letter came from: the ARN of a queue, a subscription or a function.
namespace nixie::redrive {

// What the message itself says; empty if nothing.
[[nodiscard]] std::string_view recorded_origin(const client::Message& message);

// For a message that says nothing: the one source of the DLQ that could have sent such a message. Never a guess.
[[nodiscard]] Fallible<std::string> infer_origin(const Target& target, const client::Message& message);

// Whether `origin` dead-letters to the target's DLQ.
[[nodiscard]] Fallible<bool> feeds(const std::string& origin, const Target& target);

}  // namespace nixie::redrive
