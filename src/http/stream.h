#pragma once

#include <memory>

#include <boost/asio/basic_stream_socket.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

// Private to this folder.
namespace nixie::http {

using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

// A socket, with or without TLS.
struct Stream {
  explicit Stream(Socket plain) : socket(std::move(plain)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  void add_tls(std::shared_ptr<boost::asio::ssl::context> chosen) {
    context = std::move(chosen);
    tls = std::make_unique<boost::asio::ssl::stream<Socket&>>(socket, *context);
  }

  void with(const auto& use) { tls ? use(*tls) : use(socket); }

  Socket socket;
  std::shared_ptr<boost::asio::ssl::context> context;
  std::unique_ptr<boost::asio::ssl::stream<Socket&>> tls;
};

}  // namespace nixie::http
