#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "api/call.h"
#include "queue/browse.h"
#include "triage/dead_letter.h"

// Reading a queue's messages without changing them, for the actions that do.
namespace nixie::api::own {

inline constexpr std::array present_phases{queue::Phase::visible, queue::Phase::delayed, queue::Phase::in_flight};

struct PageRequest {
  queue::QueueName name;
  std::optional<queue::BrowseCursor> cursor;
  std::size_t most = queue::segment_span;
  std::vector<queue::Phase> phases{present_phases.begin(), present_phases.end()};
  std::optional<std::string> ref;  // only that message, or none if it has gone
};

// Ends in the background: going through a page takes long enough to be felt by a loop's other connections.
Reply<queue::BrowsePage> read_page(Call& call, PageRequest request);

// A message as expressions and summaries see it. It points into the snapshot's bytes.
class DecodedLetter {
 public:
  DecodedLetter(const queue::Snapshot& snapshot, const queue::Message& message, std::chrono::seconds retention);
  DecodedLetter(const DecodedLetter&) = delete;

  [[nodiscard]] const triage::DeadLetter& view() const { return view_; }

 private:
  queue::Content content_;
  std::string id_;
  triage::DeadLetter view_;
};

// The messages that a request is about.
struct SourceScope {
  std::string queue_url;
  std::optional<std::string> source_arn;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("SourceArn", source_arn);
  }

  [[nodiscard]] aws::Result<queue::QueueName> queue(const Call& call) const;

  [[nodiscard]] bool includes(const queue::Message& message) const {
    return !source_arn || (message.death && message.death->source_arn == *source_arn);
  }
};

}  // namespace nixie::api::own
