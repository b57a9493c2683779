#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"

struct sockaddr;

namespace nixie::http {

// Makes many requests at once over kept-alive connections, through the proxy that the environment names.
// A request is written at most once: whether to repeat it is the caller's decision. Not thread-safe.
class Client {
 public:
  struct Request {
    std::string url;
    std::vector<std::string> headers;  // "Name: value"
    Bytes body;                        // null for a GET
    Duration timeout{};
  };

  struct Mail {
    std::string url;  // of the SMTP server
    std::string from;
    std::string to;
    Bytes text;              // headers and body
    bool encrypted = false;  // whether smtp:// insists on STARTTLS, or does without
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
    bool permanent = false;  // a bad address or certificate, or refused mail: trying again cannot help
  };

  using Handler = std::move_only_function<void(std::expected<Reply, Fault>)>;

  static constexpr std::size_t max_reply_bytes = 64 << 20;

  // `ca_bundle` is a file of trusted certificates; empty for the system's.
  explicit Client(std::string ca_bundle);

  // For addresses that users name. It connects only where `allowed` says, and so through no proxy; keeps only the start
  // of a reply; and does repeat a request if a kept-alive connection closes under it.
  Client(std::string ca_bundle, std::function<bool(const sockaddr&)> allowed);
  ~Client();

  void post(Request request, Handler handler);

  // Not on a client that also posts. The reply has only a status. `flush` and `run` block while the server decides
  // whether to accept the text.
  void send(Mail mail, Handler handler);

  // Writes the requests that can be written now, and calls no handler.
  void flush();

  // Calls the handlers of finished requests, waiting up to `patience` for the network if there are none.
  void run(Duration patience);

  // Ends the present or next wait of `run`. Thread-safe.
  void wake();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::http
