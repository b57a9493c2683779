#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/result.h"
#include "http/event_loop.h"
#include "http/service.h"

namespace nixie::http {

struct Address {
  std::string ip;
  std::uint16_t port = 0;
  bool loopback = false;

  // Reads HOST:PORT, where the host is "localhost", an IPv4 address, or an IPv6 address in brackets.
  [[nodiscard]] static Fallible<Address> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

// An HTTP/1.1 server. It must be destroyed after its loops have stopped, and before they are destroyed.
class Server {
 public:
  // Takes the port. Clients that connect wait until `serve`.
  [[nodiscard]] static Fallible<std::unique_ptr<Server>> bind(const Address& address, EventLoop& loop);
  virtual ~Server() = default;

  [[nodiscard]] virtual Address address() const = 0;

  // Spreads connections over `loops`.
  virtual void serve(std::span<const std::unique_ptr<EventLoop>> loops, Service service) = 0;

  // Stops accepting, and blocks until the requests in hand are answered or `patience` has run out.
  virtual void drain(Duration patience) = 0;
};

}  // namespace nixie::http
