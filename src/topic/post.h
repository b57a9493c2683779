#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topic/topics.h"

// The shard's side of webhooks and mail: letters are taken from a subscription's hidden queue, and reported on.
namespace nixie::topic {

// A letter that has not been reported on for this long, as after a crash, is handed out again.
[[nodiscard]] constexpr std::chrono::seconds letter_lease(bool mail) {
  return std::chrono::seconds(mail ? 120 : 30);
}

// How an attempt went.
struct Report {
  queue::Sequence sequence = 0;
  std::uint32_t attempt = 0;  // the letter's receive count
  std::string error;          // empty if it was delivered
  bool final = false;         // trying again cannot help
};

// Letters for one endpoint. Safe to take to another thread.
struct Round {
  Protocol protocol = Protocol::http;
  std::string endpoint;
  std::string topic_arn;
  std::string display_name;
  std::string content_type;
  std::vector<queue::Snapshot> letters;
};

// Acts on `reports`, removing each that is done, and then takes up to `room` letters that are due.
[[nodiscard]] queue::Outcome<Round> exchange_post(Topics& topics, Subscription& subscription,
                                                  std::vector<Report>& reports, std::size_t room, queue::Turn& turn);

}  // namespace nixie::topic
