#pragma once

#include <cstddef>
#include <expected>
#include <memory>
#include <string_view>

#include "http/exchange.h"

namespace nixie::http {

inline constexpr std::size_t max_head_bytes = 64 << 10;

// Fills one Request after another from a connection's bytes.
class RequestParser {
 public:
  RequestParser(Request& request, BodyLimit body_limit);
  ~RequestParser();

  // Returns how many bytes it used, or the refusal that ends the connection. Offer the rest again with more.
  [[nodiscard]] std::expected<std::size_t, Response> feed(std::string_view bytes);

  [[nodiscard]] bool has_begun() const;
  [[nodiscard]] bool has_head() const;
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] bool keep_alive() const;  // once it has the head

  void start_next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A response in plain text, for a request that does not reach the handler.
[[nodiscard]] Response refusal(int status, std::string_view reason);

[[nodiscard]] std::string_view reason_phrase(int status);

}  // namespace nixie::http
