#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "aws/message_attributes.h"
#include "queue/outcome.h"
#include "queue/receipt_handle.h"

// Redriving and discarding chosen messages.
namespace nixie::queue {

// A Ref is a receipt handle that names no delivery.
[[nodiscard]] aws::Result<ReceiptHandle> parse_ref(std::string_view ref, const QueueName& queue);

struct Choice {
  std::string ref;

  // Replacements, each valid in itself.
  std::optional<std::string> body;
  std::string body_md5;
  std::optional<aws::MessageAttributes> attributes;

  std::optional<aws::Error> error;  // set beforehand, it fails the entry as any other failure would
  Ticket ticket;                    // once it is on its way
};

// Holds its own progress, so a call that returns a Need carries on where it stopped.
struct Selection {
  std::vector<Choice> choices;
  std::set<std::string, std::less<>> forbidden;  // the ARNs to which the caller may not send
  std::size_t done = 0;
  std::set<std::uint64_t> failed_groups;
};

// Gives each choice an error or a ticket. With no destination, each message goes to its own source.
[[nodiscard]] Outcome<> redrive(Queue& queue, Selection& selection, const std::optional<QueueName>& destination,
                                Turn& turn);

// Deletes each choice or gives it an error.
[[nodiscard]] Outcome<> discard(Queue& queue, Selection& selection, Timestamp now);

}  // namespace nixie::queue
