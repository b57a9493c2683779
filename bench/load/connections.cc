#include "connections.h"

#include <array>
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
  for (std::size_t at = 0; (at = head.find('\n', at)) != std::string_view::npos;) {
    const std::string_view line = head.substr(++at);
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

  // The socket blocks, so the kernel takes all of it.
  void write(std::string& head, std::string& body) const {
    std::array<iovec, 2> parts{{{head.data(), head.size()}, {body.data(), body.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const std::size_t written = checked(sendmsg(socket(), &message, MSG_NOSIGNAL), "sendmsg");
    if (written != head.size() + body.size()) throw std::runtime_error("the server closed a connection");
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
    if (!reply.starts_with("HTTP/1.1 200")) {
      throw std::runtime_error(fmt::format("status {}: {}", reply.substr(9, 3), printable(body.substr(0, 1000))));
    }
    filled_ = 0;
    return body;
  }

 private:
  Descriptor socket_{checked(::socket(AF_INET, SOCK_STREAM, 0), "socket")};
  std::vector<char> buffer_ = std::vector<char>(4096);
  std::size_t filled_ = 0;
};

}  // namespace

class Connections::Pool {
 public:
  Pool(const Target& target, std::size_t count)
      : connections_(count), host_(fmt::format("127.0.0.1:{}", target.ports.front())) {
    if (!target.secret.empty()) key_.emplace(target.secret, time_.substr(0, 8), "us-east-1", "sqs");
    for (std::size_t i = 0; i < count; ++i) {
      connections_[i].open(target.ports[i % target.ports.size()]);
      epoll_event event{.events = EPOLLIN, .data = {.u64 = i}};
      checked(epoll_ctl(poller_.get(), EPOLL_CTL_ADD, connections_[i].socket(), &event), "epoll_ctl");
      idle_.push_back(i);
    }
  }

  void run(Workload& workload) {
    std::array<epoll_event, 64> events{};
    for (start_calls(workload); !workload.done();) {
      const int ready =
          checked(epoll_wait(poller_.get(), events.data(), events.size(), silence_limit_millis), "epoll_wait");
      if (ready == 0) throw std::runtime_error("the server stopped answering");
      for (int i = 0; i < ready; ++i) {
        const std::size_t index = events[i].data.u64;
        const std::optional<std::string_view> reply = connections_[index].read();
        if (!reply) continue;
        workload.on_reply(index, *reply);
        idle_.push_back(index);
        start_calls(workload);
      }
    }
  }

 private:
  void start_calls(Workload& workload) {
    for (; !idle_.empty() && !workload.done() && workload.next(idle_.back(), call_); idle_.pop_back()) {
      head_.assign("POST / HTTP/1.1\r\nHost: ").append(host_).append("\r\nContent-Type: application/");
      if (call_.query) {
        head_ += "x-www-form-urlencoded";
      } else {
        head_.append("x-amz-json-1.0\r\nX-Amz-Target: AmazonSQS.").append(call_.action);
        if (key_) head_ += signature(*key_);
      }
      head_.append("\r\nContent-Length: ").append(std::to_string(call_.body.size())).append("\r\n\r\n");
      connections_[idle_.back()].write(head_, call_.body);
    }
  }

  [[nodiscard]] std::string signature(const aws::SigningKey& key) const {
    const std::string name = fmt::format("AmazonSQS.{}", call_.action);
    const auto headers = std::to_array<aws::SignedHeader>({{"content-type", "application/x-amz-json-1.0"},
                                                           {"host", host_},
                                                           {"x-amz-date", time_},
                                                           {"x-amz-target", name}});
    return fmt::format("\r\nX-Amz-Date: {}\r\nAuthorization: {}", time_,
                       key.authorization("bench", {"POST", "/", "", headers, call_.body, time_}));
  }

  Descriptor poller_{checked(epoll_create1(0), "epoll_create1")};
  std::vector<Connection> connections_;
  std::vector<std::size_t> idle_;
  std::string host_;
  std::string time_ = aws::amz_date(wall_time());
  std::optional<aws::SigningKey> key_;
  Call call_;
  std::string head_;
};

Connections::Connections(const Target& target, std::size_t count) : pool_(std::make_unique<Pool>(target, count)) {}

Connections::~Connections() = default;

void Connections::run(Workload& workload) {
  pool_->run(workload);
}

}  // namespace nixie::load
