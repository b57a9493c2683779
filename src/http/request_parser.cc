#include "http/request_parser.h"

#include <optional>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/core.h>

namespace nixie::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::string_view;

// Lets a JSON parser read in whole blocks past the end of the body without copying it.
constexpr std::size_t body_padding = 64;

class Parser final : public beast::http::basic_parser<true> {
 public:
  Parser(Request& request, BodyLimit limit) : request_(request), limit_(limit) { header_limit(max_head_bytes); }

 private:
  void on_request_impl(beast::http::verb, string_view method, string_view target, int, error_code&) override {
    request_.method = method;
    request_.target = target;
    body_limit(limit_(request_));
  }

  // Fields after the head are a chunked body's trailer.
  void on_field_impl(beast::http::field, string_view name, string_view value, error_code&) override {
    if (!has_head_) request_.add_header(name, value);
  }

  void on_header_impl(error_code&) override { has_head_ = true; }

  void on_body_init_impl(const boost::optional<std::uint64_t>& size, error_code&) override {
    declared_ = size.value_or(0);
  }

  std::size_t on_body_impl(string_view bytes, error_code&) override {
    // The room follows what has arrived, since the rest of a declared length may never come.
    if (const std::size_t size = request_.body.size() + bytes.size(); size + body_padding > request_.body.capacity()) {
      request_.body.reserve(std::max(size, std::min(declared_, 32 * size)) + body_padding);
    }
    request_.body += bytes;
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, string_view bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int, string_view, int, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  Request& request_;
  BodyLimit limit_;
  std::size_t declared_ = 0;
  bool has_head_ = false;
};

Response head_too_large() {
  return refusal(431, fmt::format("A request's head can be at most {} bytes.", max_head_bytes));
}

}  // namespace

struct RequestParser::State {
  Request& request;
  BodyLimit body_limit;
  std::optional<Parser> parser;
  std::size_t head_bytes = 0;
};

RequestParser::RequestParser(Request& request, BodyLimit body_limit) : state_(new State{request, body_limit}) {
  start_next();
}

RequestParser::~RequestParser() = default;

std::expected<std::size_t, Response> RequestParser::feed(std::string_view bytes) {
  Parser& parser = *state_->parser;
  std::size_t used = 0;
  error_code error;
  while (!error && used < bytes.size() && !parser.is_done()) {
    const bool in_head = !parser.is_header_done();
    const std::size_t step = parser.put(boost::asio::buffer(bytes.substr(used)), error);
    used += step;
    // Beast applies its limit to each call, not to the whole head.
    if (in_head) state_->head_bytes += step;
    if (state_->head_bytes > max_head_bytes) return std::unexpected(head_too_large());
  }
  if (error == beast::http::error::need_more) {
    return bytes.size() - used < max_head_bytes ? std::expected<std::size_t, Response>(used)
                                                : std::unexpected(head_too_large());
  }
  if (error == beast::http::error::header_limit) return std::unexpected(head_too_large());
  if (error == beast::http::error::body_limit) {
    return std::unexpected(
        refusal(413, fmt::format("A request's body can be at most {} bytes.", state_->body_limit(state_->request))));
  }
  if (error) return std::unexpected(refusal(400, "The request is not valid HTTP/1.1: " + error.message() + "."));
  return used;
}

bool RequestParser::has_begun() const {
  return state_->parser->got_some();
}
bool RequestParser::has_head() const {
  return state_->parser->is_header_done();
}
bool RequestParser::is_done() const {
  return state_->parser->is_done();
}
bool RequestParser::keep_alive() const {
  return state_->parser->keep_alive();
}

void RequestParser::start_next() {
  state_->request.clear();
  state_->parser.emplace(state_->request, state_->body_limit);
  state_->head_bytes = 0;
}

Response refusal(int status, std::string_view reason) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::string(reason) + "\n"};
}

std::string_view reason_phrase(int status) {
  return beast::http::obsolete_reason(static_cast<beast::http::status>(status));
}

}  // namespace nixie::http
