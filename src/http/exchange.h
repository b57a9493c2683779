#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/executor.h"

// A request to the server, and its response.
namespace nixie::http {

class Request {
 public:
  std::string method;
  std::string target;
  std::string body;
  std::string peer;  // the client's IP address
  bool tls = false;
  Executor* loop = nullptr;                            // of its connection
  std::shared_ptr<const std::atomic<bool>> abandoned;  // true once the client has hung up

  [[nodiscard]] std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  [[nodiscard]] std::string_view query() const {
    return std::string_view(target).substr(std::min(path().size() + 1, target.size()));
  }

  // The first header of that name, which is given in lower case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;

  // All of that name, with commas between them.
  [[nodiscard]] std::string joined_header(std::string_view name) const;

  void add_header(std::string_view name, std::string_view value);

  // All but its loop and `abandoned`, for another machine.
  void write(ByteWriter& out) const;
  [[nodiscard]] static Request read(ByteReader& in);

  void clear();

 private:
  // Names in lower case, with their values, one after another.
  struct Field {
    std::uint32_t offset;
    std::uint32_t name_size;
    std::uint32_t value_size;
  };
  std::string field_text_;
  std::vector<Field> fields_;
};

struct Response {
  int status = 200;
  std::string_view content_type;  // a constant
  std::string body;
  std::string headers;

  // The value must hold no line break.
  void add_header(std::string_view name, std::string_view value) {
    headers.append(name).append(": ").append(value).append("\r\n");
  }
};

// The largest body that a request may have, from its method and target alone.
using BodyLimit = std::size_t (*)(const Request&);
inline constexpr std::size_t max_body_bytes = 8 << 20;
inline std::size_t usual_body_limit(const Request& /*request*/) {
  return max_body_bytes;
}

// To be called once, on the request's loop. The request lives until then.
using Respond = std::move_only_function<void(Response)>;
using Handler = std::function<void(const Request&, Respond)>;

}  // namespace nixie::http
