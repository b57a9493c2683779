#include "client/endpoint.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <curl/curl.h>

#include "aws/arn.h"
#include "base/text.h"

namespace nixie::client {
namespace {

struct Partition {
  std::string_view name;
  std::string_view domain;
  std::string_view dual_stack_domain;
};

constexpr std::array<Partition, 8> partitions{{
    {"aws", "amazonaws.com", "api.aws"},
    {"aws-cn", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
    {"aws-us-gov", "amazonaws.com", "api.aws"},
    {"aws-iso", "c2s.ic.gov", "api.aws.ic.gov"},
    {"aws-iso-b", "sc2s.sgov.gov", "api.aws.scloud"},
    {"aws-iso-e", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
    {"aws-iso-f", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    {"aws-eusc", "amazonaws.eu", "api.amazonwebservices.eu"},
}};

}  // namespace

std::string_view name_of(Api api) {
  constexpr std::array<std::string_view, all_apis.size()> names{"sqs", "sns", "lambda", "cloudwatch"};
  return names.at(std::to_underlying(api));
}

std::string_view signing_name_of(Api api) {
  return api == Api::cloudwatch ? "monitoring" : name_of(api);
}

std::optional<Url> Url::parse(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, std::string(text).c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, CURLU_NO_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
    return std::string(value == nullptr ? "" : value);
  };
  Url url{.scheme = part(CURLUPART_SCHEME), .host = to_lower(part(CURLUPART_HOST)), .path = part(CURLUPART_PATH)};
  if (url.scheme != "http" && url.scheme != "https") return std::nullopt;
  if (!part(CURLUPART_USER).empty() || !part(CURLUPART_QUERY).empty() || !part(CURLUPART_FRAGMENT).empty()) return {};

  const std::string port = part(CURLUPART_PORT);
  url.authority = port.empty() ? url.host : url.host + ":" + port;
  return url;
}

bool Url::is_loopback() const {
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of(".0123456789") == std::string::npos);
}

std::optional<std::string> Url::aws_region() const {
  const auto under = [&](std::string_view domain) { return host.ends_with(fmt::format(".{}", domain)); };
  const auto is_ours = [&](const Partition& one) { return under(one.domain) || under(one.dual_stack_domain); };
  if (std::ranges::none_of(partitions, is_ours)) return std::nullopt;
  // sqs.REGION.*, vpce-1.sqs.REGION.*, and the older REGION.queue.* and queue.*
  const std::vector<std::string_view> labels = split(host, '.');
  for (std::size_t i = 0; i + 1 < labels.size(); ++i) {
    if (labels[i] == "sqs" || labels[i] == "sqs-fips") return std::string(labels[i + 1]);
    if (labels[i] == "queue") return i == 0 ? "us-east-1" : std::string(labels[i - 1]);
  }
  return std::nullopt;
}

Fallible<std::string> aws_endpoint(Api api, std::string_view region, bool fips, bool dual_stack) {
  if (region.empty()) return failure("no region is set: give --region, set AWS_REGION, or name the queue by its ARN");
  if (!is_alphanumeric_or(region, "-")) return failure("\"{}\" is not the name of a region", region);
  const Partition& partition = *std::ranges::find(partitions, aws::partition_of(region), &Partition::name);
  // GovCloud's usual endpoints are its FIPS endpoints, except for Lambda.
  const bool suffix =
      fips && ((dual_stack && api != Api::cloudwatch) || api == Api::lambda || partition.name != "aws-us-gov");
  return fmt::format("https://{}{}.{}.{}", signing_name_of(api), suffix ? "-fips" : "", region,
                     dual_stack ? partition.dual_stack_domain : partition.domain);
}

}  // namespace nixie::client
