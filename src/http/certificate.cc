#include "http/certificate.h"

#include <boost/asio/ssl/context.hpp>

#include "base/file.h"

namespace nixie::http {

Fallible<> Certificate::load(const std::string& chain_path, const std::string& key_path) {
  namespace ssl = boost::asio::ssl;
  auto chain = read_text_file(chain_path);
  NIXIE_TRY(chain);
  auto key = read_text_file(key_path);
  NIXIE_TRY(key);
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(context->native_handle(), SSL_OP_NO_RENEGOTIATION);
  // Or OpenSSL would ask the terminal.
  context->set_password_callback([](std::size_t, ssl::context::password_purpose) { return std::string(); });
  boost::system::error_code error;
  if (context->use_certificate_chain(boost::asio::buffer(*chain), error))
    return failure("{} is not a usable PEM certificate: {}", chain_path, error.message());
  if (context->use_private_key(boost::asio::buffer(*key), ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context->native_handle()) != 1) {
    return failure("{} is not the key of {}, in PEM and without a passphrase", key_path, chain_path);
  }
  context_.set(std::move(context));
  return {};
}

}  // namespace nixie::http
