#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "client/endpoint.h"
#include "client/json.h"

// One call to AWS, and what can come of it.
namespace nixie::client {

struct Call {
  std::string target;  // like "AmazonSQS.SendMessageBatch"; for the other services just the action
  std::string region;
  std::string resource;  // for error messages
  std::string body;
  bool repeatable = true;  // if so, a transient failure is tried again until patience runs out
  Duration timeout = std::chrono::seconds(30);
  Api api = Api::sqs;

  // Only Lambda has these. The path and query are escaped, and headers' names are in lower case.
  bool get = false;
  std::string path;
  std::string query;
  std::vector<std::pair<std::string_view, std::string_view>> headers;
};

// Valid while its handler runs.
struct Reply {
  int status = 0;
  Json json;  // absent if `text` is not JSON
  std::string_view text;
  bool repeated = false;                                     // an earlier try of this call may have taken effect
  std::function<std::string_view(const char* name)> header;  // empty if absent
};

struct CallError : Failure {
  enum class Kind : std::uint8_t {
    transient,  // throttled, or the server or the network failed
    denied,     // permissions or credentials
    missing,    // the queue, topic, subscription or function
    refused,    // anything else: the same call would fail again
  };

  Kind kind = Kind::refused;
  std::string code;
  bool in_doubt = false;  // the server may have acted on the call
};

template <class T>
using Called = std::expected<T, CallError>;

template <class T>
using Handler = std::move_only_function<void(Called<T>)>;

// What became of one entry of a batch.
struct EntryResult {
  enum class State : std::uint8_t { unanswered, done, transient, refused };

  [[nodiscard]] static EntryResult failed(const std::string& code, std::string_view message, bool senders_fault);

  State state = State::unanswered;
  std::string message_id;  // of a message that was sent
  std::string md5;         // likewise, from SQS
  std::string code;
  std::string reason;
};

// In the order of the entries.
using BatchResult = std::vector<EntryResult>;

[[nodiscard]] CallError error_of(const Call& call, CallError::Kind kind, std::string code, std::string_view reason);

// From a reply in any of the protocols. A denial names the permission that is missing.
[[nodiscard]] CallError error_of(const Call& call, const Reply& reply);

[[nodiscard]] std::unexpected<CallError> malformed(std::string_view what);

// A handler of replies that gives `handler` the error, or what `decode` makes of the reply.
template <class T, class Decode>
Handler<Reply> decoding(Handler<T> handler, Decode decode) {
  return [handler = std::move(handler), decode = std::move(decode)](Called<Reply> reply) mutable {
    handler(reply ? Called<T>(decode(*reply)) : std::unexpected(std::move(reply.error())));
  };
}

}  // namespace nixie::client
