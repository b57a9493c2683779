#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "api/intent.h"
#include "http/exchange.h"
#include "shard/caller.h"

namespace nixie::cluster {
class Peers;
}
namespace nixie::delivery {
class Postroom;
}
namespace nixie::functions {
class Runner;
}

namespace nixie::api {

class Telemetry;
struct ActionEntry;

using shard::Reply;
using shard::Step;

inline constexpr std::string_view account_id = "000000000000";

// The parts of the server that actions use.
struct Backend {
  shard::Shards shards;
  Executor& background;  // for long computations, which would hold up a loop's other connections
  delivery::Postroom& postroom;
  functions::Runner& functions;
  Telemetry& telemetry;
  bool strict = false;
  cluster::Peers* peers = nullptr;  // if there are other nodes
};

// One request, as an action sees it.
struct Call : shard::Caller {
  Call(const Backend& parts, const http::Request& from)
      : Caller{parts.shards, *from.loop, from.abandoned}, backend(parts), request(from) {}

  const Backend& backend;
  const http::Request& request;
  const ActionEntry* action = nullptr;  // once it is known
  Intent intent;
  std::string region;
  std::string base_url;  // at which this caller reaches the server
  bool json = false;     // or else the Query protocol

  // From a URL of any known shape, or a bare name. With neither, from the request's own path.
  [[nodiscard]] aws::Result<queue::QueueName> queue_at(std::string_view url) const;
  [[nodiscard]] std::string url_of(const queue::QueueName& name) const;

  // Fails with queue_does_not_exist if there is no such queue.
  Reply<> on_queue(queue::QueueName name, std::function<Step(queue::Queue&, queue::Turn&)> work);

  // That error, saying so if another region has a queue of that name.
  Task<aws::Error> explain_missing(queue::QueueName name);

  // Awaiting it moves the action off its loop, until it next waits for a shard.
  [[nodiscard]] ResumeOn in_background() {
    off_loop = true;
    return ResumeOn(backend.background);
  }
};

}  // namespace nixie::api
