#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "queue/message.h"

namespace nixie::queue {

using SystemAttributes = std::vector<std::pair<std::string_view, std::string>>;

// All that SQS would show of a message. `content` is the message's.
[[nodiscard]] SystemAttributes system_attributes_of(const Snapshot& snapshot, const Message& message,
                                                    const Content& content, bool fifo, std::string_view sender_id);

// Twenty digits, so that they sort the same as text and as numbers.
[[nodiscard]] std::string sequence_number_of(Sequence sequence);

}  // namespace nixie::queue
