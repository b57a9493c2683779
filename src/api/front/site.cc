#include "api/front/site.h"

#include <algorithm>

#include <boost/url/authority_view.hpp>
#include <boost/url/parse.hpp>

#include "base/text.h"

namespace nixie::api {
namespace {

namespace urls = boost::urls;

std::string canonical_host(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return to_lower(host);
}

bool is_within(std::string_view host, std::string_view domain) {
  return host.ends_with(domain) && (host.size() == domain.size() || host[host.size() - domain.size() - 1] == '.');
}

// A page cannot remove Accept-Language, or set Sec-Fetch-Mode. Node's fetch sends both, and no Sec-Fetch-Site.
bool may_be_browser(const http::Request& request) {
  return request.header("origin") || request.header("sec-fetch-site") ||
         (request.header("accept-language") && !request.header("sec-fetch-mode"));
}

}  // namespace

Fallible<Site> Site::make(std::string_view public_url, const std::vector<std::string>& allowed_hosts) {
  Site site;
  for (const std::string& host : allowed_hosts) {
    const auto authority = urls::parse_authority(host);
    if (!authority || authority->has_userinfo() || authority->encoded_host().empty() || host.contains('*')) {
      return failure("--allow-host takes a host name such as 'broker', not '{}'.", printable(host));
    }
    site.hosts_.push_back(canonical_host(authority->encoded_host()));
  }
  if (public_url.empty()) return site;
  const auto url = urls::parse_absolute_uri(public_url);
  if (!url || (url->scheme_id() != urls::scheme::http && url->scheme_id() != urls::scheme::https) ||
      url->encoded_host().empty() || url->has_userinfo() || url->has_query()) {
    return failure("--public-url takes a URL such as https://queues.example.com, not '{}'.", printable(public_url));
  }
  site.public_url_ = public_url.substr(0, public_url.find_last_not_of('/') + 1);
  site.public_origin_ = url->encoded_origin();
  site.hosts_.push_back(canonical_host(url->encoded_host()));
  return site;
}

void Site::set_own_url(std::string url) {
  own_address_ = url.substr(url.rfind('/') + 1);
  own_url_ = std::move(url);
}

bool Site::is_own(std::string_view authority, const http::Request& request) const {
  if (authority == own_address_) return true;
  const auto parsed = urls::parse_authority(authority);
  if (!parsed || parsed->has_userinfo()) return false;
  if (any_host_ == AnyHost::always || (any_host_ == AnyHost::but_in_browsers && !may_be_browser(request))) return true;
  if (parsed->host_type() == urls::host_type::ipv4 || parsed->host_type() == urls::host_type::ipv6) return true;
  const std::string host = canonical_host(parsed->encoded_host());
  return is_within(host, "localhost") || is_within(host, "localhost.localstack.cloud") ||
         std::ranges::count(hosts_, host) > 0;
}

bool Site::is_cross_site(const http::Request& request) const {
  const auto fetch_site = request.header("sec-fetch-site");
  if (fetch_site && *fetch_site != "same-origin" && *fetch_site != "none") return true;
  const auto origin = request.header("origin");
  if (const auto page = origin ? origin : request.header("referer")) {
    const auto url = urls::parse_uri(*page);
    return !url || (!equal_ignoring_case(url->encoded_authority(), request.header("host").value_or("?")) &&
                    (public_origin_.empty() || !equal_ignoring_case(url->encoded_origin(), public_origin_)));
  }
  // To a host that it does not count as secure, a browser sends none of those with an image that a page embeds.
  return !fetch_site && request.header("user-agent").value_or("").starts_with("Mozilla/") &&
         request.header("accept-language") && !request.query().empty();
}

aws::Result<> Site::admit(const http::Request& request, bool open_to_other_sites) const {
  if (const auto host = request.header("host"); host && !is_own(*host, request)) {
    return aws::error(aws::Code::access_denied,
                      "The Host {} is not one of this server's names. If it should be, start nixie with --allow-host.",
                      aws::excerpt(*host));
  }
  if (!open_to_other_sites && is_cross_site(request))
    return aws::error(aws::Code::access_denied, "Cross-site requests from a browser are refused.");
  return {};
}

std::string Site::base_url(const http::Request& request) const {
  if (!public_url_.empty()) return public_url_;
  if (request.method.empty()) return own_url_;
  const std::string_view host = request.header("host").value_or(own_address_);
  // Some SDKs send to the host in a queue's URL, which for such a name would be AWS itself.
  if (host != own_address_ && to_lower(host).contains(".amazonaws.com")) return own_url_;
  const bool https = request.header("x-forwarded-proto") == "https" || request.tls;
  return std::string(https ? "https://" : "http://").append(host);
}

}  // namespace nixie::api
