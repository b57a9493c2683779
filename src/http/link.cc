#include "http/link.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/write.hpp>
#include <boost/url/parse.hpp>
#include <fmt/core.h>

#include "base/bytes.h"
#include "http/event_loop.h"
#include "http/frame_reader.h"
#include "http/stream.h"

namespace nixie::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr std::string_view switching =
    "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: nixie\r\n\r\n";
constexpr std::size_t read_bytes = 64 << 10;

// Silence is counted in pulses, so that a pause of this process is not taken for the other's.
constexpr std::chrono::milliseconds pulse_interval{250};
constexpr int most_silent_pulses = 12;

class FramedLink final : public Link, public std::enable_shared_from_this<FramedLink> {
 public:
  FramedLink(EventLoop& loop, std::unique_ptr<Stream> stream)
      : loop_(loop), stream_(std::move(stream)), timer_(loop.make_timer()) {}

  void answer() {
    write_now(std::string(switching));
    established_ = true;
  }

  void connect(const std::string& url, std::string_view path) {
    const auto parsed = boost::urls::parse_absolute_uri(url);
    if (!parsed) return;
    reader_ = FrameReader(switching);
    const std::string request =
        fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: Upgrade\r\nUpgrade: nixie\r\n\r\n", path,
                    std::string_view(parsed->encoded_authority()));
    if (parsed->scheme_id() == boost::urls::scheme::https)
      stream_->add_tls(std::make_shared<asio::ssl::context>(asio::ssl::context::tls_client));
    const auto greet = [self = shared_from_this(), request](error_code error) {
      if (error || self->closed_) return self->close();
      self->write_now(request);
      self->read();
    };
    const auto on_connect = [this, greet](error_code error, const asio::ip::tcp::endpoint&) {
      if (!error) (void)stream_->socket.set_option(asio::ip::tcp::no_delay(true), error);
      if (error || !stream_->tls) return greet(error);
      stream_->tls->async_handshake(asio::ssl::stream_base::client, greet);
    };
    const auto resolver = std::make_shared<asio::ip::tcp::resolver>(loop_.context());
    resolver->async_resolve(parsed->host_address(), std::string(parsed->has_port() ? parsed->port() : parsed->scheme()),
                            [this, resolver, on_connect](error_code error, const auto& addresses) {
                              if (error || closed_) return close();
                              asio::async_connect(stream_->socket, addresses, on_connect);
                            });
  }

  void start(std::function<void(std::string_view)> on_frame, std::function<void()> on_close) override {
    on_frame_ = std::move(on_frame);
    on_close_ = std::move(on_close);
    pulse();
    if (established_) read();
  }

  void trust(std::size_t most_frame_bytes) override {
    trusted_ = true;
    reader_.most_frame_bytes = most_frame_bytes;
  }

  // Frames that are sent in one turn of the loop leave in one write.
  void send(std::string_view frame) override {
    if (closed_) return;
    if (unsent_.empty()) loop_.post([self = shared_from_this()] { self->write(); });
    ByteWriter(unsent_).fixed(frame.size()).raw(frame);
  }

  void close() override {
    if (std::exchange(closed_, true)) return;
    error_code ignored;
    (void)stream_->socket.close(ignored);
    loop_.post([self = shared_from_this()] {
      if (const auto on_close = std::exchange(self->on_close_, nullptr)) on_close();
    });
  }

  void abandon() override {
    on_close_ = nullptr;
    close();
  }

 private:
  void pulse() {
    if (closed_ || ++silent_pulses_ > most_silent_pulses) return close();
    if (trusted_) send({});
    timer_->set(pulse_interval, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->pulse();
    });
  }

  void write() {
    if (!established_ || !writing_.empty() || unsent_.empty() || closed_) return;
    write_now(std::exchange(unsent_, {}));
  }

  void write_now(std::string bytes) {
    writing_ = std::move(bytes);
    stream_->with([&](auto& stream) {
      asio::async_write(
          stream, asio::buffer(writing_),
          [&size = writing_](error_code error, std::size_t) { return error ? 0 : size.size(); },
          [self = shared_from_this()](error_code error, std::size_t) {
            std::string().swap(self->writing_);
            error ? self->close() : self->write();
          });
    });
  }

  void read() {
    stream_->with([&](auto& stream) {
      stream.async_read_some(asio::buffer(block_), [self = shared_from_this()](error_code error, std::size_t size) {
        if (error) return self->close();
        self->take_frames({self->block_.data(), size});
        if (!self->closed_) self->read();
      });
    });
  }

  void take_frames(std::string_view bytes) {
    if (trusted_) silent_pulses_ = 0;
    const auto accept = [this](std::string_view frame) {
      on_frame_(frame);
      return !closed_;
    };
    if (closed_ || !reader_.feed(bytes, accept)) return close();
    if (reader_.is_greeted() && !std::exchange(established_, true)) write();
  }

  EventLoop& loop_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Timer> timer_;
  std::function<void(std::string_view)> on_frame_;
  std::function<void()> on_close_;
  std::array<char, read_bytes> block_{};
  FrameReader reader_;
  std::string unsent_;
  std::string writing_;
  int silent_pulses_ = 0;
  bool established_ = false;
  bool trusted_ = false;
  bool closed_ = false;
};

}  // namespace

std::shared_ptr<Link> accept_link(EventLoop& loop, std::unique_ptr<Stream> stream) {
  auto link = std::make_shared<FramedLink>(loop, std::move(stream));
  link->answer();
  return link;
}

std::shared_ptr<Link> dial(EventLoop& loop, const std::string& url, std::string_view path) {
  auto link = std::make_shared<FramedLink>(loop, std::make_unique<Stream>(Socket(loop.context().get_executor())));
  link->connect(url, path);
  return link;
}

}  // namespace nixie::http
