#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace nixie::client {

enum class Api : std::uint8_t { sqs, sns, lambda, cloudwatch };

inline constexpr std::array all_apis{Api::sqs, Api::sns, Api::lambda, Api::cloudwatch};

// As permissions and settings name it.
[[nodiscard]] std::string_view name_of(Api api);

// As hosts and signatures name it.
[[nodiscard]] std::string_view signing_name_of(Api api);

// An http or https URL with no user, query or fragment.
struct Url {
  std::string scheme;
  std::string host;
  std::string authority;  // the host, and the port unless it is the scheme's own
  std::string path;       // escaped; starts with a slash

  [[nodiscard]] static std::optional<Url> parse(std::string_view text);

  [[nodiscard]] std::string origin() const { return scheme + "://" + authority; }
  [[nodiscard]] bool is_loopback() const;

  // The region, if the host is one of AWS's for SQS.
  [[nodiscard]] std::optional<std::string> aws_region() const;
};

// AWS's own endpoint, in any partition. Fails on a region that could name another host.
[[nodiscard]] Fallible<std::string> aws_endpoint(Api api, std::string_view region, bool fips, bool dual_stack);

}  // namespace nixie::client
