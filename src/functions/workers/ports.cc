#include "functions/workers/ports.h"

#include <algorithm>

#include "http/request_parser.h"

namespace nixie::functions {
namespace {

constexpr std::size_t max_connections_of_a_worker = 64;

// A web page could otherwise take a worker's events, directly or through a name of its own for this address.
bool is_from_a_page(const http::Request& request) {
  const std::string_view host = request.header("host").value_or("localhost");
  const std::string_view name = host.substr(0, host.find(':'));
  return request.header("origin") || request.header("sec-fetch-site") || (name != "127.0.0.1" && name != "localhost");
}

void refuse_stranger(const http::Request& /*request*/, http::Respond respond) {
  respond(http::refusal(403, "This port is for a function's worker."));
}

}  // namespace

Fallible<std::string> Ports::lend_to(const std::shared_ptr<Worker>& worker) {
  auto port = std::ranges::find_if(ports_, [](const Port& other) { return other.worker.expired(); });
  if (port == ports_.end()) {
    auto server = http::Server::bind({.ip = "127.0.0.1", .loopback = true}, *loop_.front());
    NIXIE_TRY(server);
    port = ports_.insert(port, {std::move(*server)});
    const auto handler = [&holder = port->worker](const http::Request& request, http::Respond respond) {
      const auto alive = holder.lock();
      if (!alive || is_from_a_page(request)) return refuse_stranger(request, std::move(respond));
      alive->handle(request, std::move(respond));
    };
    port->server->serve(
        loop_,
        {.handler = handler, .most_connections = max_connections_of_a_worker, .for_other_users = refuse_stranger});
  }
  ports_.splice(ports_.end(), ports_, port);
  port->worker = worker;
  return port->server->address().text();
}

}  // namespace nixie::functions
