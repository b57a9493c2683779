#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "client/sqs.h"
#include "redrive/sink.h"

namespace nixie::redrive {

using Consume = std::function<Fallible<>(std::span<const Letter>)>;

// Hands each batch to a function. Its failure ends the run.
[[nodiscard]] std::unique_ptr<Sink> function_sink(Sink::Effect effect, Consume consume);

// Delivers through the public APIs. `scope` sets apart the deduplication ids of separate runs over one file. With
// `logs`, receipts have them, and a function is waited for.
[[nodiscard]] std::unique_ptr<Sink> sending_sink(client::Sqs& sqs, std::string scope, bool logs);

// Moves with Nixie's RedriveMessages.
[[nodiscard]] std::unique_ptr<Sink> nixie_sink(client::Sqs& sqs, client::QueueArn dlq);

}  // namespace nixie::redrive
