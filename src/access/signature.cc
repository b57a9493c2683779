#include "access/signature.h"

#include <algorithm>
#include <unordered_map>

#include "aws/sigv4.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"

namespace nixie::access {
namespace {

using namespace std::chrono_literals;
using aws::Code;

constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";
constexpr std::chrono::minutes most_skew = 15min;
constexpr std::chrono::seconds longest_validity = 7 * 24h;
constexpr std::size_t most_signed_headers = 64;

// What a request says of its signature.
struct Claim {
  std::string credential;
  std::string header_names;
  std::string signature;
  std::string time;
  std::string query;  // the part that was signed
  std::chrono::seconds valid_for = most_skew;
};

std::unexpected<aws::Error> incomplete(std::string_view reason) {
  return aws::error(Code::incomplete_signature, "{}", reason);
}

aws::Result<Claim> claim_in_headers(const Presented& request, std::string_view authorization) {
  if (!authorization.starts_with(algorithm)) return incomplete("Only AWS4-HMAC-SHA256 signatures are supported.");
  const auto parameter = [&](std::string_view name) {
    const std::size_t start = authorization.find(name);
    const std::string_view rest = start == std::string_view::npos ? "" : authorization.substr(start + name.size());
    return std::string(rest.substr(0, std::min(rest.find(','), rest.find(' '))));
  };
  return Claim{parameter("Credential="), parameter("SignedHeaders="), parameter("Signature="),
               request.header("x-amz-date"), std::string(request.query)};
}

aws::Result<Claim> claim_in_query(std::string_view query) {
  Claim claim;
  std::string named_algorithm;
  for (const std::string_view field : split(query, '&')) {
    const std::string_view name = field.substr(0, field.find('='));
    const std::string value = percent_decode(field.substr(field.find('=') + 1), Plus::space).value_or("");
    if (name == "X-Amz-Signature") {
      claim.signature = value;
      continue;
    }
    claim.query.append(field).append("&");
    if (name == "X-Amz-Algorithm") named_algorithm = value;
    if (name == "X-Amz-Credential") claim.credential = value;
    if (name == "X-Amz-SignedHeaders") claim.header_names = value;
    if (name == "X-Amz-Date") claim.time = value;
    if (name == "X-Amz-Expires") claim.valid_for = std::chrono::seconds(parse_integer(value).value_or(-1));
  }
  if (claim.signature.empty() && claim.credential.empty())
    return aws::error(Code::missing_authentication_token, "Request is missing Authentication Token");
  if (named_algorithm != algorithm) return incomplete("X-Amz-Algorithm must be AWS4-HMAC-SHA256.");
  if (claim.valid_for < 0s || claim.valid_for > longest_validity)
    return incomplete("X-Amz-Expires must be a number of seconds, and at most a week (604800).");
  return claim;
}

aws::Result<> check_time(const Claim& claim, Timestamp now) {
  const auto signed_at = aws::parse_amz_date(claim.time);
  if (!signed_at) return incomplete("A signed request needs X-Amz-Date, in the form 20300131T120000Z.");
  const bool early = *signed_at > now + most_skew;
  if (!early && now <= *signed_at + claim.valid_for) return {};
  return aws::error(Code::signature_does_not_match, "Signature {}: {} is {} than {}. Check the client's clock.",
                    early ? "not yet current" : "expired", claim.time, early ? "still later" : "now earlier",
                    aws::amz_date(early ? now + most_skew : now - claim.valid_for));
}

const aws::SigningKey& signing_key(const Key& key, std::string_view credential,
                                   std::span<const std::string_view> scope) {
  thread_local std::unordered_map<std::string, aws::SigningKey> derived;
  if (derived.size() > 4096) derived.clear();
  std::string name = std::string(credential).append("\n").append(key.secret);
  return derived.try_emplace(std::move(name), key.secret, scope[1], scope[2], scope[3]).first->second;
}

std::unexpected<aws::Error> unknown_key() {
  return aws::error(Code::invalid_client_token_id, "The security token included in the request is invalid.");
}

}  // namespace

aws::Result<KeyPointer> verify_signature(const Presented& request, const Keyring& keys, Timestamp now) {
  const std::string authorization = request.header("authorization");
  auto claim = authorization.empty() ? claim_in_query(request.query) : claim_in_headers(request, authorization);
  NIXIE_TRY(claim);
  const auto scope = split(claim->credential, '/');
  if (claim->credential.size() > 1024 || scope.size() != 5 || scope[4] != "aws4_request")
    return incomplete("Credential must be <key id>/<day>/<region>/<service>/aws4_request.");
  NIXIE_TRY(check_time(*claim, now));
  if (scope[1] != std::string_view(claim->time).substr(0, 8))
    return aws::error(Code::signature_does_not_match, "Date in Credential scope does not match X-Amz-Date.");

  // Unsigned, the target could turn a captured request into another action.
  const auto names = split(claim->header_names, ';');
  if (names.size() > most_signed_headers || std::ranges::adjacent_find(names, std::greater_equal()) != names.end() ||
      !std::ranges::binary_search(names, "host") ||
      (!std::ranges::binary_search(names, "x-amz-target") && !request.header("x-amz-target").empty())) {
    return incomplete("SignedHeaders must list at most 64 headers in order, among them host and any x-amz-target.");
  }
  KeyPointer key = keys.find(scope[0]);
  if (!key) return unknown_key();

  std::vector<std::string> values(names.size());
  std::vector<aws::SignedHeader> headers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) headers[i] = {names[i], values[i] = request.header(names[i])};
  const std::string expected =
      signing_key(*key, claim->credential, scope)
          .signature({request.method, request.path, claim->query, headers, request.body, claim->time});
  if (equal_in_constant_time(expected, claim->signature)) return key;
  return aws::error(Code::signature_does_not_match,
                    "The request signature we calculated does not match the signature you provided. Check your AWS "
                    "Secret Access Key and signing method.");
}

aws::Result<KeyPointer> verify_password(std::string_view authorization, const Keyring& keys) {
  const std::string pair = from_base64(authorization.substr(authorization.find(' ') + 1)).value_or("");
  KeyPointer key = keys.find(pair.substr(0, pair.find(':')));
  if (!key || !equal_in_constant_time(sha256(pair).view(), sha256(key->id + ":" + key->secret).view()))
    return unknown_key();
  return key;
}

}  // namespace nixie::access
