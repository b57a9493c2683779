#include "triage/predicate_parser.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "triage/json_parser.h"
#include "triage/json_text.h"
#include "triage/marks.h"

namespace nixie::triage {
namespace {

// After a failure its results mean nothing, and the text is gone, which ends every loop.
class PredicateParser {
  using Node = PredicateNode;
  using Kind = Node::Kind;

 public:
  explicit PredicateParser(std::string_view text) : rest_(text) {}

  std::optional<Node> parse() {
    Node root = pipe();
    return failed_ || !trim_json_space(rest_).empty() ? std::nullopt : std::optional(std::move(root));
  }

 private:
  static constexpr int max_depth = 32;
  static constexpr int max_terms = 10'000;

  static bool is_word_character(char c) { return is_ascii_alphanumeric(c) || c == '_'; }

  Node fail() {
    failed_ = true;
    rest_ = {};
    return {};
  }

  bool take_adjacent(std::string_view token) {
    const bool splits_word =
        is_word_character(token.back()) && rest_.size() > token.size() && is_word_character(rest_[token.size()]);
    if (!rest_.starts_with(token) || splits_word) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool take(std::string_view token) {
    rest_ = trim_json_space(rest_);
    return take_adjacent(token);
  }

  void expect(std::string_view token) {
    if (!take(token)) fail();
  }

  Node sequence(Kind kind, std::string_view separator, Node (PredicateParser::*operand)()) {
    Node node{kind};
    do {
      node.operands.push_back((this->*operand)());
    } while (take(separator));
    return node.operands.size() == 1 ? std::move(node.operands.front()) : std::move(node);
  }

  Node pipe() {
    Node node = ++depth_ > max_depth ? fail() : sequence(Kind::pipe, "|", &PredicateParser::alternatives);
    --depth_;
    return node;
  }
  Node alternatives() { return sequence(Kind::one_of, "or", &PredicateParser::conditions); }
  Node conditions() { return sequence(Kind::all_of, "and", &PredicateParser::comparison); }

  Node comparison() {
    Node left = term();
    for (const char* name : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!take(name)) continue;
      Node node{.kind = Kind::compare, .text = name};
      node.operands.push_back(std::move(left));
      const JqType type = node.operands.emplace_back(constant()).scalar.type;
      return type == JqType::number || name[0] == '=' || name[0] == '!' ? std::move(node) : fail();
    }
    return left;
  }

  Node term() {
    if (++terms_ > max_terms) return fail();
    if (take("(")) {
      Node node = take("try") ? attempt() : pipe();
      expect(")");
      return node;
    }
    if (rest_.starts_with('.')) return path();
    if (take("not")) return {Kind::negation};
    if (take("type")) return {Kind::type};
    if (take("utf8bytelength")) return {Kind::byte_length};
    if (take("has(")) return {.kind = Kind::has, .text = string_before(")")};
    if (take("startswith(")) return {.kind = Kind::starts_with, .text = string_before(")")};
    if (take("any(")) return any();
    return take("test(") ? test(string_before(")")) : constant();
  }

  Node test(std::string_view source) {
    if (const auto* mark = std::ranges::find(all_marks, source, &Mark::regex); mark != all_marks.end())
      return {.kind = Kind::has_mark, .mark = static_cast<std::size_t>(mark - all_marks.begin())};
    auto regex = ErrorRegex::parse(source);
    return regex ? Node{.kind = Kind::test, .regex = std::move(*regex)} : fail();
  }

  Node attempt() {
    Node node{Kind::or_null};
    node.operands.push_back(path());
    expect("catch");
    expect("null");
    return node;
  }

  Node path() {
    rest_ = trim_json_space(rest_);
    if (!rest_.starts_with('.')) return fail();
    const auto at_name = [&] {
      return rest_.size() > 1 && rest_[0] == '.' && is_word_character(rest_[1]) && !is_ascii_digit(rest_[1]);
    };
    if (!at_name()) rest_.remove_prefix(1);
    Node node;
    while (++terms_ <= max_terms) {
      if (at_name()) {
        const std::string_view name(rest_.begin() + 1, std::ranges::find_if_not(rest_.substr(1), is_word_character));
        node.operands.push_back({.kind = Kind::member, .text = std::string(name)});
        rest_.remove_prefix(name.size() + 1);
      } else if (take_adjacent("[0]")) {
        node.operands.push_back({Kind::first_element});
      } else if (take_adjacent("[")) {
        node.operands.push_back({.kind = Kind::member, .text = string_before("]")});
      } else {
        return node;
      }
    }
    return fail();
  }

  Node any() {
    Node node{Kind::any};
    do {
      node.operands.push_back(node.operands.size() < max_depth ? stream_step() : fail());
    } while (take("|"));
    expect(";");
    node.operands.push_back(pipe());
    expect(")");
    return node;
  }

  Node stream_step() {
    if (take("arrays[]")) return {Kind::elements};
    if (take("arrays[:1][]")) return {Kind::leading_element};
    if (take("objects")) return {Kind::objects};
    if (!take("select(has(")) return path();
    Node node{.kind = Kind::member_if_present, .text = string_before("))[")};
    return string_before("]") == node.text ? std::move(node) : fail();
  }

  std::string string_before(std::string_view closing) {
    Node node = constant();
    if (node.scalar.type != JqType::string) fail();
    expect(closing);
    return std::move(node.text);
  }

  Node constant() {
    if (take("[]")) return {.kind = Kind::constant, .scalar = {JqType::array}};
    const auto is_plain = [](char c) { return is_word_character(c) || c == '.' || c == '-' || c == '+'; };
    const std::size_t size =
        rest_.starts_with('"') ? json_value_size(rest_) : std::ranges::find_if_not(rest_, is_plain) - rest_.begin();
    const auto json = parse_json(rest_.substr(0, size));
    if (!json) return fail();
    rest_.remove_prefix(size);
    return {.kind = Kind::constant,
            .text = json->is_string() ? std::string(json->get_string().value_unsafe()) : "",
            .scalar = scalar_of(*json)};
  }

  std::string_view rest_;
  int depth_ = 0;
  int terms_ = 0;
  bool failed_ = false;
};

}  // namespace

JqScalar scalar_of(simdjson::dom::element json) {
  using Type = simdjson::dom::element_type;
  const auto number = [](auto value, bool rounded) {
    return JqScalar{JqType::number, static_cast<long double>(value.value_unsafe()), rounded};
  };
  switch (json.type()) {
    case Type::INT64:
      return number(json.get_int64(), false);
    case Type::UINT64:
      return number(json.get_uint64(), false);
    case Type::DOUBLE:
      return number(json.get_double(), true);
    case Type::BOOL:
      return {JqType::boolean, json.get_bool().value_unsafe() ? 1.0L : 0.0L};
    case Type::STRING:
      return {JqType::string};
    case Type::ARRAY:
      return {JqType::array, static_cast<long double>(json.get_array().value_unsafe().size())};
    case Type::OBJECT:
      return {JqType::object};
    default:
      return {};
  }
}

std::optional<PredicateNode> parse_predicate(std::string_view expression) {
  return PredicateParser(expression).parse();
}

}  // namespace nixie::triage
