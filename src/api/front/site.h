#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aws/error.h"
#include "base/result.h"
#include "http/exchange.h"

namespace nixie::api {

// The names by which the server is known. It keeps web pages from driving a server that asks for no keys: directly,
// or by pointing a name of their own at it.
class Site {
 public:
  // `public_url` may be empty.
  [[nodiscard]] static Fallible<Site> make(std::string_view public_url, const std::vector<std::string>& allowed_hosts);

  // `url` is the scheme and the address that the server listens on.
  void set_own_url(std::string url);

  // Containers reach a server by any name. A web page can point a name of its own at it too, which only keys make
  // harmless.
  enum class AnyHost { never, but_in_browsers, always };
  void open_to_any_host(AnyHost when) { any_host_ = when; }

  // Refuses a Host that is not the server's, and a request that a page of another origin caused.
  [[nodiscard]] aws::Result<> admit(const http::Request& request, bool open_to_other_sites) const;

  // Without a final slash. The request must have been admitted.
  [[nodiscard]] std::string base_url(const http::Request& request) const;

 private:
  [[nodiscard]] bool is_own(std::string_view authority, const http::Request& request) const;
  [[nodiscard]] bool is_cross_site(const http::Request& request) const;

  std::string public_url_;
  std::string public_origin_;
  std::string own_url_;
  std::string own_address_;
  AnyHost any_host_ = AnyHost::never;
  std::vector<std::string> hosts_;  // in lower case
};

}  // namespace nixie::api
