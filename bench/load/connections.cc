#include "connections.h"

#include <array>
#include <chrono>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <vector>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "aws/sigv4.h"
#include "base/text.h"

namespace nixie::load {
namespace {

constexpr std::size_t padding = 64;
constexpr int silence_limit_millis = 60'000;

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

std::size_t content_length(std::string_view head) {
  constexpr std::string_view name = "content-length: ";
  for (const std::string_view line : split(head, '\n')) {
    if (!equal_ignoring_case(line.substr(0, name.size()), name)) continue;
    if (const auto length = parse_integer(line.substr(name.size(), line.find('\r') - name.size()))) return *length;
  }
  throw std::runtime_error("a reply has no Content-Length");
}

class Connection {
 public:
  void open(std::uint16_t port) {
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    checked(connect(socket(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
    const int on = 1;
    checked(setsockopt(socket(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  }

  [[nodiscard]] int socket() const { return socket_.get(); }

  void write(std::string_view bytes) const {
    while (!bytes.empty())
      bytes.remove_prefix(checked(send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL), "send"));
  }

  // Reads what has arrived. Returns the body if that completes the reply; it lives until the next read.
  std::optional<std::string_view> read() {
    if (filled_ + padding == buffer_.size()) buffer_.resize(2 * buffer_.size());
    const ssize_t got = checked(recv(socket(), &buffer_[filled_], buffer_.size() - padding - filled_, 0), "recv");
    if (got == 0) throw std::runtime_error("the server closed a connection");
    filled_ += got;
    const std::string_view reply(buffer_.data(), filled_);
    const std::size_t head = reply.find("\r\n\r\n");
    if (head == std::string_view::npos) return std::nullopt;
    const std::string_view body = reply.substr(head + 4);
    if (body.size() < content_length(reply.substr(0, head))) return std::nullopt;
    if (!reply.starts_with("HTTP/1.1 200")) throw std::runtime_error(printable(reply.substr(0, 1000)));
    filled_ = 0;
    return body;
  }

 private:
  Descriptor socket_{checked(::socket(AF_INET, SOCK_STREAM, 0), "socket")};
  std::vector<char> buffer_ = std::vector<char>(32768);
  std::size_t filled_ = 0;
};

}  // namespace

double drive(Workload& workload, const Target& target, std::size_t connections) {
  const Descriptor poller(checked(epoll_create1(0), "epoll_create1"));
  std::vector<Connection> pool(connections);
  std::vector<std::size_t> idle;
  for (std::size_t i = 0; i < connections; ++i) {
    pool[i].open(target.ports[i % target.ports.size()]);
    epoll_event event{.events = EPOLLIN, .data = {.u64 = i}};
    checked(epoll_ctl(poller.get(), EPOLL_CTL_ADD, pool[i].socket(), &event), "epoll_ctl");
    idle.push_back(i);
  }

  const std::string host = fmt::format("127.0.0.1:{}", target.ports.front());
  const std::string time = aws::amz_date(wall_time());
  const aws::SigningKey key(target.secret, time.substr(0, 8), "us-east-1", "sqs");
  const auto signature = [&](std::string_view action, std::string_view body) {
    if (target.secret.empty()) return std::string();
    const std::string name = fmt::format("AmazonSQS.{}", action);
    const auto headers = std::to_array<aws::SignedHeader>(
        {{"content-type", "application/x-amz-json-1.0"}, {"host", host}, {"x-amz-date", time}, {"x-amz-target", name}});
    return fmt::format("X-Amz-Date: {}\r\nAuthorization: {}\r\n", time,
                       key.authorization("bench", {"POST", "/", "", headers, body, time}));
  };

  std::string json;
  std::string request;
  const auto start_calls = [&] {
    for (; !idle.empty() && !workload.done(); idle.pop_back()) {
      json.clear();
      const std::string_view action = workload.next(idle.back(), json);
      if (action.empty()) break;
      request.clear();
      const bool query = workload.speaks_query();
      if (query) json.append("&Action=").append(action);
      fmt::format_to(std::back_inserter(request),
                     "POST / HTTP/1.1\r\nHost: {}\r\n{}Content-Type: application/{}{}\r\nContent-Length: {}\r\n\r\n",
                     host, signature(action, json),
                     query ? "x-www-form-urlencoded" : "x-amz-json-1.0\r\nX-Amz-Target: AmazonSQS.",
                     query ? "" : action, json.size());
      pool[idle.back()].write(request += json);
    }
  };

  const auto start = std::chrono::steady_clock::now();
  std::array<epoll_event, 64> events{};
  for (start_calls(); !workload.done();) {
    const int ready =
        checked(epoll_wait(poller.get(), events.data(), events.size(), silence_limit_millis), "epoll_wait");
    if (ready == 0) throw std::runtime_error("the server stopped answering");
    for (int i = 0; i < ready; ++i) {
      const std::size_t index = events[i].data.u64;
      const std::optional<std::string_view> reply = pool[index].read();
      if (!reply) continue;
      workload.on_reply(index, *reply);
      idle.push_back(index);
      start_calls();
    }
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace nixie::load
