#include "http/server.h"

#include <list>
#include <thread>
#include <vector>

#include <sys/resource.h>

#include "base/log.h"
#include "base/text.h"
#include "http/connection.h"
#include "http/local_users.h"

namespace nixie::http {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;

// Leaves the store the descriptors that it needs, however many clients connect.
std::size_t connection_limit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur - std::min<rlim_t>(700, files.rlim_cur * 2 / 3);
}

void check_times(ConnectionGroup& group) {
  for (const auto& connection : std::vector(group.connections.begin(), group.connections.end()))
    connection->check_time();
}

class AsioServer final : public Server {
 public:
  explicit AsioServer(EventLoop& loop) : loop_(loop), acceptor_(loop.context()), pause_(loop.make_timer()) {}

  Fallible<> listen(const Address& address) {
    try {
      acceptor_ = tcp::acceptor(loop_.context(), {asio::ip::make_address(address.ip), address.port});
    } catch (const boost::system::system_error& error) {
      const bool busy = error.code() == asio::error::address_in_use;
      return failure("cannot listen on {}: {}.{}", address.text(), error.code().message(),
                     busy ? " Stop what is using the port, or choose another with --listen." : "");
    }
    address_ = address;
    address_.port = acceptor_.local_endpoint().port();
    return {};
  }

  [[nodiscard]] Address address() const override { return address_; }

  void serve(std::span<const std::unique_ptr<EventLoop>> loops, Service service) override {
    service_ = std::move(service);
    service_.most_connections = std::min(service_.most_connections, connection_limit());
    if (service_.for_other_users && !can_tell_users_apart(acceptor_.native_handle())) {
      log_error(fmt::format("this kernel does not say who connects, so all its users can reach {}", address_.text()));
      service_.for_other_users = nullptr;
    }
    for (const auto& loop : loops) {
      Worker& worker =
          workers_.emplace_back(Worker{{.loop = *loop, .service = service_, .load = load_}, loop->make_timer()});
      loop->post([&worker] { tick(worker); });
    }
    next_ = workers_.begin();
    loop_.post([this] { accept(); });
  }

  void drain(Duration patience) override {
    loop_.post([this] { acceptor_.close(); });
    for (Worker& worker : workers_) {
      worker.group.loop.post([&group = worker.group] {
        group.draining = true;
        check_times(group);
      });
    }
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (load_.connections > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(2ms);
  }

 private:
  struct Worker {
    ConnectionGroup group;
    std::unique_ptr<Timer> timer;
  };

  static void tick(Worker& worker) {
    ++worker.group.seconds;
    worker.group.date = format_utc(wall_time(), "%a, %d %b %Y %H:%M:%S GMT");
    check_times(worker.group);
    worker.timer->set(1s, [&worker] { tick(worker); });
  }

  void accept() {
    if (!acceptor_.is_open()) return;
    ConnectionGroup& group = next_->group;
    if (++next_ == workers_.end()) next_ = workers_.begin();
    acceptor_.async_accept(group.loop.context(), [this, &group](error_code error, Socket socket) {
      if (error) return pause_->set(10ms, [this] { accept(); });
      if (load_.connections < service_.most_connections) {
        ++load_.connections;
        group.loop.post([connection = std::make_shared<Connection>(std::move(socket), group)] { connection->start(); });
      } else if (service_.certificate == nullptr) {
        socket.write_some(
            asio::buffer(std::string_view("HTTP/1.1 503 Too Many Connections\r\nConnection: close\r\n\r\n")), error);
      }
      accept();
    });
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  std::unique_ptr<Timer> pause_;
  Address address_;
  Service service_;
  Load load_;
  std::list<Worker> workers_;
  std::list<Worker>::iterator next_;
};

}  // namespace

Fallible<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  error_code error;
  const auto ip = asio::ip::make_address(equal_ignoring_case(host, "localhost") ? "127.0.0.1" : host, error);
  const auto port = colon == std::string_view::npos ? -1 : parse_integer(text.substr(colon + 1)).value_or(-1);
  if (error || port < 0 || port > 65535) {
    return failure("'{}' is not HOST:PORT with an IP address or localhost, such as 127.0.0.1:4566.", printable(text));
  }
  return Address{ip.to_string(), static_cast<std::uint16_t>(port), ip.is_loopback()};
}

std::string Address::text() const {
  return ip.contains(':') ? fmt::format("[{}]:{}", ip, port) : fmt::format("{}:{}", ip, port);
}

Fallible<std::unique_ptr<Server>> Server::bind(const Address& address, EventLoop& loop) {
  auto server = std::make_unique<AsioServer>(loop);
  NIXIE_TRY(server->listen(address));
  return server;
}

}  // namespace nixie::http
