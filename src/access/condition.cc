#include "access/condition.h"

#include <algorithm>
#include <array>
#include <optional>

#include "aws/error.h"
#include "base/network.h"
#include "base/text.h"

namespace nixie::access {

struct Condition::Operator {
  std::string_view name;
  bool (*matches)(std::string_view actual, std::string_view wanted);
  bool negated = false;
};

struct Condition::ContextKey {
  std::string_view name;
  std::string_view (*value)(const Attempt& attempt) = nullptr;  // null for a key that no request here has
};

namespace {

// An address with or without a prefix length. IPv4 is mapped into IPv6, as a client's address may be.
std::optional<Network> parse_network(std::string_view text) {
  const std::string_view host = text.substr(0, text.find('/'));
  const int mapped_bits = host.contains(':') ? 0 : 96;
  std::string address = address_bytes(fmt::format("{}{}", mapped_bits > 0 ? "::ffff:" : "", host));
  const std::int64_t most = 128 - mapped_bits;
  const std::int64_t prefix = host == text ? most : parse_integer(text.substr(host.size() + 1)).value_or(-1);
  if (address.empty() || prefix < 0 || prefix > most) return std::nullopt;
  return Network{std::move(address), static_cast<std::size_t>(mapped_bits + prefix)};
}

bool is_in_network(std::string_view address, std::string_view range) {
  const auto client = parse_network(address);
  const auto network = parse_network(range);
  return client && network && network->contains(client->address);
}

// A wildcard stays within its field, except in the last.
bool is_arn_like(std::string_view arn, std::string_view pattern) {
  for (int field = 0; field < 5 && pattern.contains(':'); ++field) {
    if (!is_like(arn.substr(0, arn.find(':')), pattern.substr(0, pattern.find(':')))) return false;
    arn.remove_prefix(arn.find(':') + 1);
    pattern.remove_prefix(pattern.find(':') + 1);
  }
  return is_like(arn, pattern);
}

bool is_same(std::string_view actual, std::string_view wanted) {
  return actual == wanted;
}

bool is_not_null(std::string_view /*actual*/, std::string_view wanted) {
  return equal_ignoring_case(wanted, "false");
}

constexpr auto operators = std::to_array<Condition::Operator>({
    {"StringEquals", is_same},
    {"StringNotEquals", is_same, true},
    {"StringEqualsIgnoreCase", equal_ignoring_case},
    {"StringNotEqualsIgnoreCase", equal_ignoring_case, true},
    {"StringLike", is_like},
    {"StringNotLike", is_like, true},
    {"ArnEquals", is_arn_like},
    {"ArnNotEquals", is_arn_like, true},
    {"ArnLike", is_arn_like},
    {"ArnNotLike", is_arn_like, true},
    {"IpAddress", is_in_network},
    {"NotIpAddress", is_in_network, true},
    {"Bool", equal_ignoring_case},
    {"Null", is_not_null},
});

std::string_view user_name(const Attempt& attempt) {
  return attempt.principal.substr(attempt.principal.rfind('/') + 1);
}

constexpr auto context_keys = std::to_array<Condition::ContextKey>({
    {"aws:PrincipalArn", [](const Attempt& attempt) { return attempt.principal; }},
    {"aws:PrincipalAccount", [](const Attempt& attempt) { return attempt.account; }},
    {"aws:ResourceAccount", [](const Attempt& attempt) { return attempt.account; }},
    {"aws:username", user_name},
    {"aws:userid", user_name},
    {"aws:RequestedRegion", [](const Attempt& attempt) { return attempt.region; }},
    {"aws:SourceIp", [](const Attempt& attempt) { return attempt.address; }},
    {"aws:SecureTransport", [](const Attempt& attempt) { return std::string_view(attempt.secure ? "true" : "false"); }},
    {"aws:PrincipalIsAWSService", [](const Attempt&) { return std::string_view("false"); }},
    {"aws:ViaAWSService", [](const Attempt&) { return std::string_view("false"); }},
    // Only a service's own requests have these. So a topic's default policy, which rests on SourceOwner, grants
    // nothing.
    {"aws:SourceArn"},
    {"aws:SourceAccount"},
    {"aws:SourceOwner"},
    {"aws:SourceOrgID"},
    {"aws:PrincipalServiceName"},
    // There is no organisation, private network or second factor.
    {"aws:PrincipalOrgID"},
    {"aws:PrincipalOrgPaths"},
    {"aws:SourceVpc"},
    {"aws:SourceVpce"},
    {"aws:MultiFactorAuthPresent"},
});

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

}  // namespace

bool is_like(std::string_view text, std::string_view pattern) {
  std::size_t at = 0;
  std::size_t after_star = 0;
  std::size_t star_covers = 0;
  for (std::size_t next = 0; next < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_covers = next;
      if (at == pattern.size()) return true;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[next])) {
      ++at;
      ++next;
    } else if (after_star > 0) {
      at = after_star;
      next = ++star_covers;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

Fallible<Condition> Condition::make(std::string_view name, std::string_view key, std::vector<std::string> values) {
  // Every key has one value at most, so the set operators differ only when it is missing.
  std::string_view plain = name;
  const bool for_all = strip_prefix(plain, "ForAllValues:");
  const bool for_any = strip_prefix(plain, "ForAnyValue:");
  const bool if_exists = plain.ends_with("IfExists");
  if (if_exists) plain.remove_suffix(std::string_view("IfExists").size());

  Condition condition;
  condition.operator_ = std::ranges::find(operators, plain, &Operator::name);
  if (condition.operator_ == operators.end()) {
    return failure(
        "the condition operator {} is not supported. Those for strings, ARNs and addresses, Bool and Null are",
        aws::excerpt(name));
  }
  condition.key_ =
      std::ranges::find_if(context_keys, [&](const auto& known) { return equal_ignoring_case(known.name, key); });
  if (condition.key_ == context_keys.end()) return failure("the condition key {} is not supported", aws::excerpt(key));
  for (const std::string& value : values) {
    const bool valid = plain == "Bool" || plain == "Null" ? parse_boolean(value).has_value()
                                                          : !plain.ends_with("IpAddress") || parse_network(value);
    if (!valid) return failure("{} is not a value for {}", aws::excerpt(value), plain);
  }
  const auto is_true = [](const std::string& value) { return equal_ignoring_case(value, "true"); };
  condition.if_missing_ = plain == "Null" ? std::ranges::any_of(values, is_true)
                                          : if_exists || for_all || (condition.operator_->negated && !for_any);
  condition.values_ = std::move(values);
  return condition;
}

bool Condition::holds(const Attempt& attempt) const {
  if (key_->value == nullptr) return if_missing_;
  const std::string_view actual = key_->value(attempt);
  const auto matches = [&](const std::string& wanted) { return operator_->matches(actual, wanted); };
  return std::ranges::any_of(values_, matches) != operator_->negated;
}

}  // namespace nixie::access
