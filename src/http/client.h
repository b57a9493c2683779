#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"

namespace nixie::http {

// Makes many requests at once over kept-alive connections, through the proxy that the environment names.
// A request is written at most once: whether to repeat it is the caller's decision. Not thread-safe.
class Client {
 public:
  struct Request {
    std::string url;
    std::vector<std::string> headers;  // "Name: value"
    Bytes body;
    Duration timeout{};
  };

  // Valid while its handler runs.
  struct Reply {
    int status = 0;
    std::string& body;
    std::function<std::string_view(const char* name)> header;  // empty if absent
  };

  struct Fault {
    std::string message;
    bool sent = false;       // the server may have acted on the request
    bool permanent = false;  // a bad address or certificate: trying again cannot help
  };

  using Handler = std::move_only_function<void(std::expected<Reply, Fault>)>;

  static constexpr std::size_t max_reply_bytes = 64 << 20;

  // `ca_bundle` is a file of trusted certificates; empty for the system's.
  explicit Client(std::string ca_bundle);
  ~Client();

  void post(Request request, Handler handler);

  // Writes the requests that can be written now, and calls no handler.
  void flush();

  // Calls the handlers of finished requests, waiting up to `patience` for the network if there are none.
  void run(Duration patience);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::http
