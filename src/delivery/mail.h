#pragma once

#include <string>

#include "delivery/addresses.h"
#include "delivery/carrier.h"

namespace nixie::delivery {

// A Carrier::Send. Only a refusal of the address or the text, with a code from 550, is final.
struct Mailer {
  static constexpr std::size_t most_open = 4;

  MailServer server;
  std::string from;

  void operator()(http::Client& client, const queue::QueueName& subscription, const topic::Round& round,
                  const queue::Message& letter, Carrier::Done done) const;
};

}  // namespace nixie::delivery
