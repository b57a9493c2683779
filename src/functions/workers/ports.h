#pragma once

#include <list>
#include <memory>
#include <span>
#include <string>

#include "functions/workers/worker.h"
#include "http/server.h"

namespace nixie::functions {

// The loopback ports of the Runtime API. Nothing in its requests says which worker is asking, so each worker has a
// port, which passes to another once it has ended. Used only on the loop, and destroyed after that has stopped.
class Ports {
 public:
  explicit Ports(const std::unique_ptr<http::EventLoop>& loop) : loop_(&loop, 1) {}

  // The address at which `worker` is served for as long as it lives.
  [[nodiscard]] Fallible<std::string> lend_to(const std::shared_ptr<Worker>& worker);

 private:
  struct Port {
    std::unique_ptr<http::Server> server;
    std::weak_ptr<Worker> worker;
  };

  std::span<const std::unique_ptr<http::EventLoop>> loop_;
  std::list<Port> ports_;  // the one that was lent longest ago is first
};

}  // namespace nixie::functions
