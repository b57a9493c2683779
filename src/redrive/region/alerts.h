#pragma once

#include <chrono>
#include <string>

#include "client/sqs.h"
#include "redrive/refusal.h"
#include "redrive/wording.h"

// The topic and the alarm that tell someone of a DLQ's first dead letter.
namespace nixie::redrive {

struct Recipient {
  std::string protocol;  // SNS's; empty if the address is itself a topic
  std::string address;

  // An e-mail address, a webhook's URL or a topic's ARN.
  [[nodiscard]] static Refusable<Recipient> parse(const std::string& text);
};

struct Alert {
  client::QueueArn dlq;  // with no account if it does not exist
  Recipient recipient;
  std::chrono::seconds period{};
  bool dry_run = false;
};

// Creates what is missing, and reports each change as it is made. An alarm that is there is never replaced.
[[nodiscard]] Fallible<> set_up_alert(client::Connection& connection, const Alert& alert, const Notify& on_change);

}  // namespace nixie::redrive
