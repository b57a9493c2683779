#include "access/policy.h"

#include <algorithm>
#include <array>
#include <span>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "aws/error.h"
#include "base/json.h"
#include "base/text.h"

namespace nixie::access {
namespace {

namespace json = boost::json;
using Texts = std::vector<std::string>;

std::span<const json::value> one_or_many(const json::value& value) {
  return value.is_array() ? std::span<const json::value>(value.get_array()) : std::span(&value, 1);
}

Fallible<> expect_only(const json::value& value, std::string_view what, std::span<const std::string_view> names) {
  if (!value.is_object()) return failure("{} must be an object", what);
  for (const auto& member : value.get_object()) {
    if (std::ranges::count(names, std::string_view(member.key())) == 0)
      return failure("{} cannot have {}", what, aws::excerpt(member.key()));
  }
  return {};
}

Fallible<Texts> texts_of(const json::value& value, std::string_view name) {
  Texts texts;
  for (const json::value& item : one_or_many(value)) {
    if (!item.is_primitive() || item.is_null())
      return failure("{} must be a text or a list of them", aws::excerpt(name));
    texts.push_back(text_of(item));
    if (texts.back().contains("${"))
      return failure("policy variables, as in {}, are not supported", aws::excerpt(texts.back()));
  }
  if (texts.empty()) return failure("{} is an empty list", aws::excerpt(name));
  return texts;
}

// Services and federated users make no requests here, so only the AWS principals count.
Fallible<Texts> principals_of(const json::value& value, std::string_view name) {
  if (value == "*") return Texts{"*"};
  static constexpr auto kinds = std::to_array<std::string_view>({"AWS", "Service", "Federated", "CanonicalUser"});
  NIXIE_TRY(expect_only(value, name, kinds));
  const json::value* accounts = value.get_object().if_contains("AWS");
  if (accounts == nullptr) return Texts();
  auto names = texts_of(*accounts, name);
  NIXIE_TRY(names);
  for (const std::string& each : *names) {
    if (each != "*" && (each.size() != 12 || !std::ranges::all_of(each, is_ascii_digit)) &&
        (!each.starts_with("arn:") || each.contains('*')))
      return failure("the principal {} is not *, an account, or an ARN without wildcards", aws::excerpt(each));
  }
  return names;
}

// Reads `name` or its negation. False if the statement has neither.
Fallible<bool> read_patterns(const json::object& statement, const std::string& name, Policy::Patterns& patterns) {
  const json::value* plain = statement.if_contains(name);
  const json::value* negated = statement.if_contains("Not" + name);
  if (plain != nullptr && negated != nullptr) return failure("a statement has both {0} and Not{0}", name);
  if (plain == nullptr && negated == nullptr) return false;
  auto texts = (name == "Principal" ? principals_of : texts_of)(plain != nullptr ? *plain : *negated, name);
  NIXIE_TRY(texts);
  patterns = {std::move(*texts), negated != nullptr};
  return true;
}

Fallible<> read_conditions(const json::value& block, std::vector<Condition>& conditions) {
  if (!block.is_object()) return failure("Condition must be an object");
  for (const auto& test : block.get_object()) {
    if (!test.value().is_object()) return failure("{} must be an object", aws::excerpt(test.key()));
    for (const auto& entry : test.value().get_object()) {
      auto values = texts_of(entry.value(), entry.key());
      NIXIE_TRY(values);
      auto condition = Condition::make(test.key(), entry.key(), std::move(*values));
      NIXIE_TRY(condition);
      conditions.push_back(std::move(*condition));
    }
  }
  return {};
}

Fallible<Policy::Statement> read_statement(const json::value& value, Policy::Owner owner) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition", "Principal", "NotPrincipal"});
  const bool of_key = owner == Policy::Owner::key;
  NIXIE_TRY(expect_only(value, "a statement", std::span(names).first(names.size() - (of_key ? 2 : 0))));
  const json::object& object = value.get_object();
  const json::value* effect = object.if_contains("Effect");
  if (effect == nullptr || (*effect != "Allow" && *effect != "Deny")) return failure("Effect must be Allow or Deny");

  Policy::Statement statement{.denies = *effect == "Deny"};
  const auto has_action = read_patterns(object, "Action", statement.actions);
  const auto has_resource = read_patterns(object, "Resource", statement.resources);
  const auto has_principal = read_patterns(object, "Principal", statement.principals);
  for (auto read : {has_action, has_resource, has_principal}) NIXIE_TRY(read);
  if (!*has_action) return failure("a statement needs an Action");
  if (of_key && !*has_resource) return failure("a statement needs a Resource");
  // SQS takes a resource's statement with no principal, and it applies to nobody.
  if (!of_key && !*has_principal) statement.principals.any.clear();
  for (std::string& action : statement.actions.any) {
    if (action != "*" && !action.contains(':'))
      return failure("the action {} lacks its service, as in sqs:SendMessage", aws::excerpt(action));
    action = to_lower(action);
  }
  for (const std::string& resource : statement.resources.any) {
    if (of_key && !resource.starts_with('*') && !resource.starts_with("arn:"))
      return failure("the resource {} is not an ARN or *", aws::excerpt(resource));
  }
  if (const json::value* block = object.if_contains("Condition"))
    NIXIE_TRY(read_conditions(*block, statement.conditions));
  return statement;
}

bool covers(const Policy::Patterns& patterns, const auto& matches) {
  return std::ranges::any_of(patterns.any, matches) != patterns.negated;
}

bool names_account(std::string_view principal, std::string_view account) {
  return principal == account || (principal.ends_with(":root") && principal.contains(account));
}

}  // namespace

Fallible<Policy> Policy::parse(std::string_view json, Owner owner) {
  if (json.size() > max_policy_bytes) return failure("a policy has at most {} bytes", max_policy_bytes);
  json::error_code error;
  const json::value document = json::parse(json, error);
  if (error) return failure("the policy is not JSON");
  static constexpr auto names = std::to_array<std::string_view>({"Version", "Id", "Statement"});
  NIXIE_TRY(expect_only(document, "a policy", names));
  Policy policy;
  const json::value* statements = document.get_object().if_contains("Statement");
  if (statements == nullptr) return policy;
  for (const json::value& value : one_or_many(*statements)) {
    auto statement = read_statement(value, owner);
    NIXIE_TRY(statement);
    policy.statements_.push_back(std::move(*statement));
  }
  return policy;
}

Verdict Policy::evaluate(const Attempt& attempt) const {
  const std::string action = to_lower(attempt.action);
  const std::string alias = to_lower(attempt.also_known_as);
  const auto is_action = [&](const std::string& pattern) {
    return is_like(action, pattern) || (!alias.empty() && is_like(alias, pattern));
  };
  const auto is_resource = [&](const std::string& pattern) { return is_like(attempt.resource, pattern); };
  Verdict verdict = Verdict::silent;
  for (const Statement& statement : statements_) {
    // As in IAM, a grant to the account leaves it to each key's own policy, while a denial binds them all.
    const auto is_principal = [&](const std::string& name) {
      return name == "*" || name == attempt.principal ||
             (statement.denies != statement.principals.negated && names_account(name, attempt.account));
    };
    if (covers(statement.actions, is_action) && covers(statement.resources, is_resource) &&
        covers(statement.principals, is_principal) &&
        std::ranges::all_of(statement.conditions, [&](const Condition& each) { return each.holds(attempt); })) {
      verdict = std::max(verdict, statement.denies ? Verdict::denied : Verdict::allowed);
    }
  }
  return verdict;
}

}  // namespace nixie::access
