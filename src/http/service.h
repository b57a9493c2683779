#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "http/certificate.h"
#include "http/exchange.h"
#include "http/link.h"

namespace nixie::http {

// What a server does with its connections.
struct Service {
  Handler handler;
  BodyLimit body_limit = usual_body_limit;
  const Certificate* certificate = nullptr;  // with one, every connection is TLS
  std::size_t most_connections = 50'000;     // or fewer, if the process may not open that many files
  std::size_t most_buffered_bytes = std::size_t{1} << 30;

  // For a server on loopback. If set, it gets the requests of every user of the machine but this one and root.
  Handler for_other_users;

  // If set, it gets each connection whose first request is for `link_path`, on the connection's loop.
  std::function<void(std::shared_ptr<Link> link, Executor& loop)> on_link;
  std::string_view link_path;
};

}  // namespace nixie::http
