#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nixie::aws {

// arn:<partition>:<service>:<region>:<account>:<resource>
struct Arn {
  std::string partition;
  std::string service;
  std::string region;
  std::string account;
  std::string resource;  // may hold colons

  [[nodiscard]] static std::optional<Arn> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Arn&) const = default;
};

// The partition that a region's name belongs to: "aws", "aws-cn", "aws-us-gov" and so on.
[[nodiscard]] std::string_view partition_of(std::string_view region);

// The ARN of a resource in a region, and so in that region's partition.
[[nodiscard]] std::string arn_of(std::string_view service, std::string_view region, std::string_view account,
                                 std::string_view resource);

// The principal that stands for a whole account.
[[nodiscard]] std::string root_of(std::string_view account, std::string_view region);

}  // namespace nixie::aws
