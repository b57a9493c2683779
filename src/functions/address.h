#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "aws/error.h"
#include "queue/ids.h"

namespace nixie::functions {

inline constexpr std::string_view latest_version = "$LATEST";

// A function, or one of its versions or aliases, whether or not it exists.
struct Address {
  queue::QueueName function;  // its ARN with no qualifier, which also names the queue of its events
  std::string qualifier;      // empty for none

  // From NAME, ACCOUNT:function:NAME or an ARN, each with or without :QUALIFIER.
  [[nodiscard]] static aws::Result<Address> parse(std::string_view text, std::string_view region,
                                                  std::string_view account);

  // Empty unless `arn` is that of a function.
  [[nodiscard]] static std::optional<Address> from_arn(std::string_view arn);

  [[nodiscard]] std::string arn() const;
  [[nodiscard]] std::string_view qualifier_or_latest() const {
    return qualifier.empty() ? latest_version : std::string_view(qualifier);
  }
  [[nodiscard]] std::unexpected<aws::Error> not_found() const;
};

// "orders" of arn:aws:lambda:us-east-1:000000000000:function:orders.
[[nodiscard]] std::string_view short_name(const queue::QueueName& function);

[[nodiscard]] bool is_qualifier(std::string_view text);

// What the ARNs of a region's functions or triggers start with.
[[nodiscard]] std::string arn_prefix(std::string_view region, std::string_view account);

}  // namespace nixie::functions
