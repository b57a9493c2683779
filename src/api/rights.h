#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "api/call.h"

// Each succeeds at once for a call that has no key. Otherwise the key's policy and the resource's decide: one of them
// must allow, and neither may deny.
namespace nixie::api {

using Arns = std::set<std::string, std::less<>>;

Reply<> require(Call& call, Right right);

// The rights that were declared for the call.
Reply<> require_declared(Call& call);

// Leave to put messages into the queue, topic, subscription or function with this ARN, directly or by a setting that
// makes the server do it later.
Reply<> require_sending(Call& call, std::string arn);

// Of the places that the dead letters of a queue came from, those to which the caller may not send.
Reply<Arns> forbidden_homes(Call& call, queue::QueueName dead_letter_queue);

Reply<> require_taking(Call& call, queue::QueueName source);

// Leave to take messages from one queue, and to send them to another or else to all of those places.
Reply<> require_moving(Call& call, queue::QueueName source, std::optional<queue::QueueName> destination);

// Leave to do what those of the tags do that move messages.
Reply<> require_for_tags(Call& call, queue::QueueName queue, const StringMap& tags);

}  // namespace nixie::api
