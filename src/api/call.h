#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "aws/error.h"
#include "base/task.h"
#include "http/exchange.h"
#include "queue/ids.h"
#include "shard/job.h"

namespace nixie::shard {
class Shard;
}

namespace nixie::api {

inline constexpr std::string_view account_id = "000000000000";

// The parts of the server that actions use.
struct Backend {
  std::span<const std::unique_ptr<shard::Shard>> shards;
  Executor& background;  // for long computations, which would hold up a loop's other connections
  bool strict = false;
};

template <class T = void>
using Reply = Task<aws::Result<T>>;

using Step = queue::Outcome<shard::Next>;

// One request, as an action sees it. Work that is handed to a shard runs on the shard's thread while the action is
// suspended, so it may use the action's variables. It may run more than once, and each `Reply` comes after a commit.
struct Call {
  const Backend& backend;
  const http::Request& request;
  std::string region;
  std::string base_url;   // at which this caller reaches the server
  bool json = false;      // or else the Query protocol
  bool off_loop = false;  // the action has moved to the background

  // From a URL of any known shape, or a bare name. With neither, from the request's own path.
  [[nodiscard]] aws::Result<queue::QueueName> queue_at(std::string_view url) const;
  [[nodiscard]] std::string url_of(const queue::QueueName& name) const;

  // Fails with queue_does_not_exist if there is no such queue.
  Reply<> on_queue(queue::QueueName name, std::function<Step(queue::Queue&, queue::Turn&)> work);

  // That error, saying so if another region has a queue of that name.
  Task<aws::Error> explain_missing(queue::QueueName name);

  using CatalogWork = std::function<Step(queue::Catalog&, queue::Turn&)>;
  Reply<> on_shard(shard::Shard& shard, CatalogWork work);
  Reply<> on_owner(const queue::QueueName& name, CatalogWork work);
  Reply<> on_every_shard(CatalogWork work);  // one after another

  // Awaiting it moves the action off its loop, until it next waits for a shard.
  [[nodiscard]] ResumeOn in_background() {
    off_loop = true;
    return ResumeOn(backend.background);
  }
};

}  // namespace nixie::api
