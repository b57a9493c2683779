#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topic/envelope.h"
#include "topic/topics.h"

namespace nixie::topic {

// A publisher's message, already checked against every rule that does not depend on the topic's settings.
struct Publication {
  // What it says to the subscribers of one protocol, or to all the others.
  struct Version {
    std::string text;
    std::optional<Protocol> only_for;
    std::optional<Envelope> envelope;  // once a subscriber needs it
  };

  struct Verdict {
    filter::Pattern filter;
    std::optional<bool> passes;  // empty if the filters ran out of their budget
  };

  std::vector<Version> versions;  // the default first
  std::optional<std::string> subject;
  aws::MessageAttributes attributes;
  std::string group_id;
  std::string deduplication_id;
  bool deduplicated_by_content = false;  // that id is the message's hash, as the publisher gave none
  std::string trace_header;
  std::size_t size = 0;  // as SNS counts it

  // Set by the topic.
  Uuid id;
  queue::Sequence sequence = 0;   // if it is FIFO
  std::vector<Verdict> verdicts;  // of the filters, in the order of their subscriptions
};

// Signing costs far more than the rest of a publish, so it is handed back to be done off the shard's thread.
struct Signing {
  Signer signer;
  int version = 1;
  std::string base_url;

  void sign(std::span<Publication> publications) const;
};

// Sends all the publications on their way, or none. If it returns a Signing it has sent none, and is to be called again
// once that is done. A duplicate gets the id and sequence of the first.
[[nodiscard]] aws::Result<std::optional<Signing>> publish(Topics& topics, Topic& topic,
                                                          std::span<Publication> publications, queue::Turn& turn);

// For what alarms and functions send to a standard topic. The attribute AWS.SNS.Subject becomes the subject, and
// AWS.SNS.Email the text of e-mail. What `prepare_arrivals` has not had signed, `publish_arrivals` signs itself.
[[nodiscard]] queue::Outcome<> prepare_arrivals(Topics& topics, Topic& topic, std::span<const Bytes> parcels,
                                                queue::Turn& turn);
void publish_arrivals(Topics& topics, Topic& topic, std::span<const Bytes> parcels, queue::Turn& turn);

}  // namespace nixie::topic
