#include "delivery/addresses.h"

#include <algorithm>
#include <memory>
#include <optional>

#include <curl/curl.h>
#include <netdb.h>
#include <netinet/in.h>

#include "base/text.h"

namespace nixie::delivery {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_url_bytes = 2048;

struct Origin {
  std::string scheme;
  std::string host;
};

// By the parser that will connect, which also reads the octal and hexadecimal forms of an address.
std::optional<Origin> origin_of(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const bool plain = std::ranges::all_of(url, [](char c) { return c > ' ' && c <= '~'; });
  if (!plain || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    std::string copy = curl_url_get(parsed.get(), which, &text, 0) == CURLUE_OK ? text : "";
    curl_free(text);
    return copy;
  };
  Origin origin{part(CURLUPART_SCHEME), to_lower(part(CURLUPART_HOST))};
  if (origin.host.starts_with('[')) origin.host = origin.host.substr(1, origin.host.size() - 2);
  return origin;
}

// Four bytes or sixteen. An IPv6 address that stands for an IPv4 one, mapped or through NAT64, gives the four.
std::string bytes_of(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    return {reinterpret_cast<const char*>(&reinterpret_cast<const sockaddr_in&>(address).sin_addr), 4};
  }
  std::string bytes(reinterpret_cast<const char*>(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr), 16);
  for (const auto prefix : {"\0\0\0\0\0\0\0\0\0\0\xff\xff"sv, "\0\x64\xff\x9b\0\0\0\0\0\0\0\0"sv}) {
    if (bytes.starts_with(prefix)) return bytes.substr(prefix.size());
  }
  return bytes;
}

// Empty for a name.
std::string numeric_host(const std::string& host) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  return bytes_of(*found->ai_addr);
}

bool is_link_local(std::string_view bytes) {
  if (bytes.size() != 16) return bytes.starts_with("\xa9\xfe");
  return (bytes[0] == '\xfe' && (bytes[1] & 0xc0) == 0x80) || bytes.starts_with("\xfd\0\x0e\xc2"sv);
}

}  // namespace

bool is_open_to_webhooks(const sockaddr& address) {
  return (address.sa_family == AF_INET || address.sa_family == AF_INET6) && !is_link_local(bytes_of(address));
}

Fallible<> check_webhook_url(const std::string& url, std::string_view scheme) {
  if (!to_lower(url.substr(0, 8)).starts_with(std::string(scheme) + "://")) {
    return failure("Endpoint must match the specified protocol");
  }
  const auto origin = url.size() <= max_url_bytes ? origin_of(url) : std::nullopt;
  if (!origin) return failure("Endpoint Reason: It must be a URL of at most {} ASCII characters.", max_url_bytes);
  if (is_link_local(numeric_host(origin->host))) {
    return failure("Endpoint Reason: Webhooks do not go to link-local or metadata addresses.");
  }
  return {};
}

bool is_mail_address(std::string_view text) {
  const auto parts = split(text.substr(0, 255), '@');
  const auto is_dotted = [](std::string_view part, std::string_view extra) {
    return std::ranges::all_of(split(part, '.'),
                               [&](auto word) { return !word.empty() && is_alphanumeric_or(word, extra); });
  };
  return text.size() < 255 && parts.size() == 2 && is_dotted(parts[0], "!#$%&'*+-/=?^_`{|}~") &&
         is_dotted(parts[1], "-");
}

Fallible<MailServer> MailServer::parse(std::string url) {
  constexpr std::string_view opt_out = "?tls=off";
  const bool plain = url.ends_with(opt_out);
  if (plain) url.resize(url.size() - opt_out.size());
  const auto origin = origin_of(url);
  if (!origin || (origin->scheme != "smtp" && (origin->scheme != "smtps" || plain)) || url.contains('?')) {
    // The URL may hold a password, so it is not repeated.
    return failure(
        "--smtp-url takes a URL such as smtp://user:password@mail.example.com:587 or smtps://mail.example.com.");
  }
  const std::string address = numeric_host(origin->host);
  const bool here = origin->host == "localhost" || origin->host == "::1" || (address.size() == 4 && address[0] == 127);
  return MailServer{std::move(url), !plain && !here};
}

}  // namespace nixie::delivery
