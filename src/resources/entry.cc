#include "resources/entry.h"

#include <fmt/format.h>

#include "api/call.h"
#include "aws/arn.h"
#include "base/text.h"

namespace nixie::resources {
namespace {

std::string camel_case(std::string_view key) {
  std::string name;
  for (const std::string_view word : split(key, '_')) {
    name.append(1, static_cast<char>(word.front() - 'a' + 'A')).append(word.substr(1));
  }
  return name;
}

}  // namespace

std::string Scope::arn_of(std::string_view kind, std::string_view name) const {
  const std::string_view service = kind == "queue"      ? "sqs"
                                   : kind == "topic"    ? "sns"
                                   : kind == "function" ? "lambda"
                                                        : "cloudwatch";
  const std::string prefix = kind == "queue" || kind == "topic" ? "" : fmt::format("{}:", kind);
  return aws::arn_of(service, region, api::account_id, prefix + std::string(name));
}

Entry::Entry(const Yaml& node, const Scope& scope, Resource& resource)
    : node_(node), scope_(scope), resource_(resource) {
  resource.line = node.line;
}

const Yaml* Entry::find(std::string_view key, std::string_view aws_name) {
  keys_.push_back(key);
  const Yaml* found = node_.find(key);
  if (found != nullptr) resource_.lines[aws_name.empty() ? camel_case(key) : std::string(aws_name)] = found->line;
  return found;
}

const Yaml& Entry::require(std::string_view key, std::string_view aws_name) {
  static const Yaml absent;
  const Yaml* found = find(key, aws_name);
  if (found == nullptr) refuse(node_, fmt::format("{} is missing", key));
  return found != nullptr ? *found : absent;
}

void Entry::copy(Type type, std::initializer_list<std::string_view> keys, json::object& into) {
  for (const std::string_view key : keys) {
    if (const Yaml* found = find(key)) into[camel_case(key)] = value(*found, type);
  }
}

json::value Entry::value(const Yaml& node, Type type) {
  if (type == Type::text) return json::string(text(node));
  if (type == Type::document) return json::string(node.text_or_json());
  if (const auto flag = parse_boolean(node.text); flag && type == Type::flag) return *flag;
  if (const auto integer = parse_integer(node.text); integer && type == Type::integer) return *integer;
  if (const auto number = parse_real(node.text); number && type == Type::number) return *number;
  refuse(node, fmt::format("{} takes {}", aws::excerpt(node.key),
                           type == Type::flag      ? "true or false"
                           : type == Type::integer ? "a whole number, with no unit"
                                                   : "a number"));
  return {};
}

std::string Entry::text(const Yaml& node) {
  if (node.kind != Yaml::Kind::scalar) refuse(node, "one value is expected here. Quote text that starts with { or [");
  return node.text;
}

json::object Entry::text_map(const Yaml& node) {
  json::object map;
  if (node.kind != Yaml::Kind::map) refuse(node, aws::excerpt(node.key) + " takes a map of names to values");
  for (const Yaml& child : node.children) map[child.key] = child.kind == Yaml::Kind::null ? "" : text(child);
  return map;
}

std::string Entry::reference(std::string_view kind, const Yaml& node) {
  std::string arn = scope_.arn_of(kind, text(node));
  if (!scope_.arns.contains(arn)) {
    refuse(node, fmt::format("no {0} is named '{1}'. Give the name of one under {0}s", kind, aws::excerpt(node.text)));
  }
  return arn;
}

std::string Entry::target(const Yaml& node, std::initializer_list<std::string_view> kinds) {
  for (const std::string_view kind : kinds) {
    const Yaml* name = node.find(kind);
    if (name != nullptr && node.children.size() == 1) return reference(kind, *name);
  }
  refuse(node, fmt::format("write {{{}: NAME}} here", fmt::join(kinds, ": NAME} or {")));
  return {};
}

void Entry::refuse(const Yaml& node, std::string_view problem) {
  if (!mistake_) mistake_ = node.mistake("{}: {}", resource_.title, problem).error();
}

Fallible<> Entry::finish() {
  // First, as a misspelt key is the likely cause of a missing one.
  if (node_.kind != Yaml::Kind::null) NIXIE_TRY(node_.expect_map(resource_.title, keys_));
  for (const Yaml& child : node_.children) {
    if (child.kind == Yaml::Kind::null) return child.mistake("{}: {} has no value", resource_.title, child.key);
  }
  return mistake_ ? std::unexpected(*mistake_) : Fallible<>();
}

std::span<const Yaml> one_or_more(const Yaml& node) {
  if (node.kind == Yaml::Kind::list || node.kind == Yaml::Kind::null) return node.children;
  return {&node, 1};
}

}  // namespace nixie::resources
