#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <unordered_set>

#include "http/event_loop.h"
#include "http/request_parser.h"
#include "http/service.h"
#include "http/stream.h"

// Private to the server.
namespace nixie::http {

class Connection;

// What all connections count together.
struct Load {
  std::atomic<std::size_t> connections = 0;
  std::atomic<std::size_t> body_bytes = 0;
};

// The connections of one loop. Used only on that loop.
struct ConnectionGroup {
  EventLoop& loop;
  const Service& service;
  Load& load;
  std::unordered_set<std::shared_ptr<Connection>> connections;
  std::uint64_t seconds = 0;  // a coarse clock for time-outs
  std::string date;           // for the Date header
  bool draining = false;
};

// Serves requests one after another. It keeps reading while one is being handled, to see the client hang up.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, ConnectionGroup& group);

  void start();

  // Once a second, and when draining starts.
  void check_time();

 private:
  enum class Stage { greeting, reading, handling, writing, lingering, closed };

  void read();
  void on_read(boost::system::error_code error, std::size_t size);
  void take_waiting_body();
  void parse();
  void refuse(Response response);
  void write(Response response, bool keep_alive);
  void on_written(boost::system::error_code error, bool keep_alive);
  void enter(Stage stage);
  [[nodiscard]] bool count_body_bytes();
  void close();

  std::unique_ptr<Stream> stream_;  // null once it has become a link
  ConnectionGroup& group_;
  const Handler* handler_ = &group_.service.handler;
  std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>(false);

  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;  // of the bytes that are not parsed yet
  std::size_t end_ = 0;
  bool read_pending_ = false;

  Request request_;
  RequestParser parser_{request_, group_.service.body_limit};
  bool continued_ = false;
  std::size_t counted_bytes_ = 0;
  std::string head_;
  Response response_;

  Stage stage_ = Stage::reading;
  std::uint64_t stage_began_ = 0;
  std::uint64_t last_heard_ = 0;
};

}  // namespace nixie::http
