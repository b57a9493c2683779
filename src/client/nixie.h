#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/sqs.h"
#include "triage/report.h"

// Nixie's own actions, as docs/actions.md describes them. An empty `source_arn` means every source.
namespace nixie::client {

inline constexpr std::size_t max_nixie_entries = 1000;

// An empty text does not filter.
struct ListFilter {
  std::string source_arn;
  std::string where;  // a triage::Predicate. Messages for which it fails are listed
};

struct Page {
  std::vector<Message> messages;
  std::string next_token;     // empty on the last page
  std::uint64_t skipped = 0;  // by the filter's `where`
};

struct Moving {
  const Message* message;
  bool edited = false;
};

// The code of an entry whose message had left the queue. If an earlier try of the same call may have taken it, the
// entry counts as done.
inline constexpr std::string_view stale_selection = "StaleSelection";

void list_messages(Sqs& sqs, const QueueArn& queue, const ListFilter& filter, const std::string& token,
                   std::size_t count, Handler<Page> handler);

[[nodiscard]] Called<triage::Report> summarize_messages(Sqs& sqs, const QueueArn& queue, const std::string& source_arn);

// With no destination, each goes to its own source.
void redrive_messages(Sqs& sqs, const QueueArn& queue, const std::string& destination_arn,
                      std::span<const Moving> entries, Handler<BatchResult> handler);

void discard_messages(Sqs& sqs, const QueueArn& queue, const std::vector<std::string>& refs,
                      Handler<BatchResult> handler);

}  // namespace nixie::client
