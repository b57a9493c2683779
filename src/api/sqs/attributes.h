#pragma once

#include "api/call.h"
#include "queue/config.h"

namespace nixie::api::sqs {

// If `attributes` set a RedrivePolicy on `source`, checks that its target exists and accepts that source.
Reply<> check_dead_letter_target(Call& call, const queue::QueueName& source, const StringMap& attributes);

}  // namespace nixie::api::sqs
