#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/digest.h"
#include "base/time.h"

// AWS Signature Version 4. To verify a request, sign the parts that its sender signed and compare.
namespace nixie::aws {

struct SignedHeader {
  std::string_view name;  // lower case
  std::string_view value;
};

struct SignedRequest {
  std::string_view method;
  std::string_view path;                  // as on the wire
  std::string_view query;                 // as on the wire, without the "?"
  std::span<const SignedHeader> headers;  // sorted by name, each name once
  std::string_view body;
  std::string_view time;  // the value of X-Amz-Date
};

// Signs for one key, day, region and service. Deriving it costs more than using it, so keep it for the day.
class SigningKey {
 public:
  // `day` is like "20150830".
  SigningKey(std::string_view secret, std::string_view day, std::string_view region, std::string_view service);

  // Lower-case hex.
  [[nodiscard]] std::string signature(const SignedRequest& request) const;

  // The value of the Authorization header.
  [[nodiscard]] std::string authorization(std::string_view access_key_id, const SignedRequest& request) const;

 private:
  std::string scope_;
  Digest<32> key_;
};

// Like "20150830T123600Z".
[[nodiscard]] std::string amz_date(Timestamp time);
[[nodiscard]] std::optional<Timestamp> parse_amz_date(std::string_view text);

}  // namespace nixie::aws
