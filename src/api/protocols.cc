#include "api/protocols.h"

#include "api/draft.h"
#include "base/text.h"

namespace nixie::api {

Task<http::Response> perform_action(Call& call) {
  const Format format = format_of(call.request);
  if (format == Format::json) return perform_json(call);
  return format == Format::cbor ? perform_cbor(call) : perform_query(call);
}

http::Response error_response(const http::Request& request, const aws::Error& error) {
  return write_error(request, format_of(request) == Format::cbor ? cloudwatch_service() : sqs_service(), error);
}

Scope scope_of(const http::Request& request, std::string_view credential_parameter) {
  const std::string_view authorization = request.header("authorization").value_or("");
  const std::size_t start = authorization.find("Credential=");
  const std::string_view credential =
      start == std::string_view::npos ? credential_parameter : authorization.substr(start);
  const auto parts = split(credential.substr(0, std::min<std::size_t>(credential.find(','), 1024)), '/');
  return parts.size() >= 5 ? Scope{parts.rbegin()[2], parts.rbegin()[1]} : Scope();
}

aws::Result<> set_region(Call& call, std::string_view credential_parameter) {
  constexpr std::string_view default_region = "us-east-1";
  std::string_view region = scope_of(call.request, credential_parameter).region;
  if (const std::string_view host = call.request.header("host").value_or("");
      region.empty() && host.starts_with("sqs.")) {
    region = host.substr(4, host.find('.', 4) - 4);
    if (!region.contains('-')) region = {};
  }
  if (region.size() > 64 || !is_alphanumeric_or(region, "-_")) {
    return aws::invalid_value("Region", region, "A region's name is at most 64 letters, digits and hyphens.");
  }
  call.region = region.empty() ? default_region : region;
  return {};
}

}  // namespace nixie::api
