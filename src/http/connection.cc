#include "http/connection.h"

#include <array>
#include <cstring>

#include <boost/asio/write.hpp>

#include "base/text.h"
#include "http/local_users.h"

namespace nixie::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr std::size_t first_buffer_bytes = 4 << 10;
constexpr std::size_t most_buffer_bytes = 2 * max_head_bytes;
constexpr std::size_t most_bytes_in_a_turn = 2 << 20;

constexpr std::uint64_t silence_seconds = 10;
constexpr std::uint64_t transfer_seconds = 120;  // for a whole request to arrive, or a whole response to leave
constexpr std::uint64_t idle_seconds = 600;
constexpr std::uint64_t linger_seconds = 2;

Response too_busy() {
  return refusal(503, "The server is holding too many large requests and replies. Try again.");
}

}  // namespace

Connection::Connection(Socket socket, ConnectionGroup& group)
    : stream_(std::make_unique<Stream>(std::move(socket))), group_(group) {
  request_.loop = &group.loop;
  if (group.service.for_other_users && !is_from_own_user(stream_->socket.native_handle()))
    handler_ = &group.service.for_other_users;
  request_.abandoned = abandoned_;
}

void Connection::start() {
  group_.connections.insert(shared_from_this());
  error_code ignored;
  (void)stream_->socket.set_option(asio::ip::tcp::no_delay(true), ignored);
  (void)stream_->socket.non_blocking(true, ignored);
  request_.peer = stream_->socket.remote_endpoint(ignored).address().to_string();
  request_.tls = group_.service.certificate != nullptr;
  enter(request_.tls ? Stage::greeting : Stage::reading);
  if (!request_.tls) return read();
  stream_->add_tls(group_.service.certificate->context());
  stream_->tls->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](error_code error) {
    if (error || self->stage_ == Stage::closed) return self->close();
    self->enter(Stage::reading);
    self->read();
  });
}

void Connection::enter(Stage stage) {
  stage_ = stage;
  stage_began_ = last_heard_ = group_.seconds;
}

void Connection::read() {
  if (read_pending_ || *abandoned_ || stage_ == Stage::closed) return;
  const std::size_t unparsed = end_ - begin_;
  if (end_ == capacity_ && capacity_ < most_buffer_bytes) {
    capacity_ = std::clamp(capacity_ * 4, first_buffer_bytes, most_buffer_bytes);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(buffer_.get() + begin_, unparsed, larger.get());
    buffer_ = std::move(larger);
  } else {
    std::memmove(buffer_.get(), buffer_.get() + begin_, unparsed);
  }
  begin_ = 0;
  end_ = unparsed;
  if (end_ == capacity_) return;
  read_pending_ = true;
  stream_->with([&](auto& stream) {
    stream.async_read_some(
        asio::buffer(buffer_.get() + end_, capacity_ - end_),
        [self = shared_from_this()](error_code error, std::size_t size) { self->on_read(error, size); });
  });
}

void Connection::on_read(error_code error, std::size_t size) {
  read_pending_ = false;
  end_ += size;
  last_heard_ = group_.seconds;
  // A client that has only stopped sending still gets the response to the request in hand.
  if (error) *abandoned_ = true;
  if (stage_ == Stage::lingering) begin_ = end_;
  if (stage_ == Stage::reading) parse();
  take_waiting_body();
  if (error && stage_ == Stage::lingering) close();
  read();
}

// Read in turns with other connections, all large bodies would be in memory at once, and end in one huge commit.
void Connection::take_waiting_body() {
  for (std::size_t taken = 0; taken < most_bytes_in_a_turn; taken += most_buffer_bytes) {
    if (stage_ != Stage::reading || read_pending_ || begin_ < most_buffer_bytes || stream_->tls) return;
    error_code met_again_by_the_next_read;
    begin_ = 0;
    end_ = stream_->socket.read_some(asio::buffer(buffer_.get(), capacity_), met_again_by_the_next_read);
    parse();
  }
}

void Connection::parse() {
  if (!parser_.has_begun() && begin_ < end_) enter(Stage::reading);
  auto used = parser_.feed({buffer_.get() + begin_, end_ - begin_});
  if (!used) return refuse(std::move(used.error()));
  begin_ += *used;
  if (!count_body_bytes()) return refuse(too_busy());
  if (parser_.is_done() && group_.service.on_link && request_.target == group_.service.link_path && !read_pending_) {
    group_.service.on_link(accept_link(group_.loop, std::move(stream_)), group_.loop);
    return close();
  }
  if (parser_.is_done()) {
    enter(Stage::handling);
    return (*handler_)(request_, [self = shared_from_this()](Response response) {
      self->write(std::move(response), self->parser_.keep_alive() && !self->group_.draining);
    });
  }
  if (*abandoned_) return close();
  if (parser_.has_head() && !std::exchange(continued_, true) &&
      equal_ignoring_case(request_.header("expect").value_or(""), "100-continue")) {
    error_code error;
    stream_->with([&](auto& stream) {
      asio::write(stream, asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), error);
    });
    if (error) close();
  }
}

// False if this connection holds a large body that there is no room for. Small bodies are bounded by the number of
// connections, and are never refused on account of others' large ones.
bool Connection::count_body_bytes() {
  const std::size_t held = stage_ == Stage::writing ? response_.body.size() : request_.body.size();
  const std::size_t bytes = held > most_buffer_bytes ? held : 0;
  if (bytes != counted_bytes_) group_.load.body_bytes += bytes - std::exchange(counted_bytes_, bytes);
  return bytes == 0 || group_.load.body_bytes <= group_.service.most_buffered_bytes;
}

void Connection::refuse(Response response) {
  write(std::move(response), false);
}

void Connection::write(Response response, bool keep_alive) {
  enter(Stage::writing);
  response_ = std::move(response);
  std::string().swap(request_.body);
  if (!count_body_bytes()) return write(too_busy(), false);
  head_.assign("HTTP/1.1 ")
      .append(std::to_string(response_.status))
      .append(" ")
      .append(reason_phrase(response_.status));
  head_.append("\r\nDate: ").append(group_.date);
  if (!response_.content_type.empty()) head_.append("\r\nContent-Type: ").append(response_.content_type);
  const bool bodiless = response_.status == 204 || response_.status == 304;
  if (!bodiless) head_.append("\r\nContent-Length: ").append(std::to_string(response_.body.size()));
  head_.append(keep_alive ? "\r\nConnection: keep-alive\r\n" : "\r\nConnection: close\r\n");
  head_.append(response_.headers).append("\r\n");
  if (bodiless || request_.method == "HEAD") response_.body.clear();
  stream_->with([&](auto& stream) {
    asio::async_write(
        stream, std::array{asio::buffer(head_), asio::buffer(response_.body)},
        [](error_code error, std::size_t) { return error ? 0 : max_body_bytes; },
        [self = shared_from_this(), keep_alive](error_code error, std::size_t) {
          self->on_written(error, keep_alive);
        });
  });
}

void Connection::on_written(error_code error, bool keep_alive) {
  if (stage_ == Stage::closed) return;
  std::string().swap(response_.body);
  parser_.start_next();
  continued_ = false;
  (void)count_body_bytes();
  if (error || group_.draining || (!keep_alive && *abandoned_)) return close();
  if (keep_alive) {
    enter(Stage::reading);
    parse();
  } else {
    // Closing with bytes unread would reset the connection, and the client could lose the response.
    (void)stream_->socket.shutdown(Socket::shutdown_send, error);
    enter(Stage::lingering);
    begin_ = end_;
  }
  read();
}

void Connection::check_time() {
  const std::uint64_t in_stage = group_.seconds - stage_began_;
  if (stage_ == Stage::reading && parser_.has_begun() && !group_.draining) {
    if (group_.seconds - last_heard_ > silence_seconds || in_stage > transfer_seconds) {
      refuse(refusal(408, "The request stopped arriving."));
    }
  } else if (stage_ == Stage::reading || stage_ == Stage::lingering) {
    if (group_.draining || in_stage > (stage_ == Stage::reading ? idle_seconds : linger_seconds)) close();
  } else if ((stage_ == Stage::writing && in_stage > transfer_seconds) ||
             (stage_ == Stage::greeting && (group_.draining || in_stage > silence_seconds))) {
    close();
  }
}

void Connection::close() {
  if (std::exchange(stage_, Stage::closed) == Stage::closed) return;
  error_code ignored;
  if (stream_) (void)stream_->socket.close(ignored);
  request_.clear();
  (void)count_body_bytes();
  --group_.load.connections;
  group_.connections.erase(shared_from_this());
}

}  // namespace nixie::http
