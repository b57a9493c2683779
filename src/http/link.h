#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace nixie::http {

class EventLoop;
struct Stream;

// A connection that has left HTTP, for frames in both directions. Each end sends an empty frame now and then, and
// closes the link after three seconds of silence. Used only on its loop.
class Link {
 public:
  virtual ~Link() = default;

  // `on_close` is called once, from an action of its own.
  virtual void start(std::function<void(std::string_view frame)> on_frame, std::function<void()> on_close) = 0;

  // Until this, frames must be small, and the link lasts only as long as a silent one.
  virtual void trust(std::size_t most_frame_bytes) = 0;

  virtual void send(std::string_view frame) = 0;
  virtual void close() = 0;

  // Closes it, and calls no handler again.
  virtual void abandon() = 0;
};

// What is sent waits for the connection. For https it checks no certificate, so the frames must prove who sent them.
[[nodiscard]] std::shared_ptr<Link> dial(EventLoop& loop, const std::string& url, std::string_view path);

// Answers the request for a link that has just been read from the stream.
[[nodiscard]] std::shared_ptr<Link> accept_link(EventLoop& loop, std::unique_ptr<Stream> stream);

}  // namespace nixie::http
