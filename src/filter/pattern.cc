#include "filter/pattern.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <boost/json/parse.hpp>

#include "aws/error.h"
#include "base/byte_order_mark.h"
#include "base/text.h"
#include "filter/condition.h"

namespace nixie::filter {

namespace json = boost::json;

// What must hold of one object of a document.
struct Pattern::Node {
  struct Leaf {
    std::string key;
    std::vector<Condition> conditions;
    bool if_absent = false;
  };

  std::vector<Leaf> leaves;
  std::map<std::string, Node> children;
  std::vector<std::vector<Node>> alternatives;  // one list for each `$or`
};

namespace {

using Node = Pattern::Node;
using Complexity = Pattern::Complexity;

// Dots in keys deepen the tree without deepening the JSON, and only the JSON's depth counts as complexity.
struct Depth {
  std::size_t written = 1;
  std::size_t expanded = 1;
};

Fallible<Complexity> read_object(const json::object& object, Node& node, Depth depth);

Fallible<Complexity> read_leaf(const json::array& items, Node::Leaf& leaf, Depth depth) {
  if (items.empty()) return failure("Empty arrays are not allowed");
  std::size_t values = items.size();
  json::array plain;
  for (const json::value& item : items) {
    const json::object* object = item.if_object();
    const json::value* exists = object != nullptr && object->size() == 1 ? object->if_contains("exists") : nullptr;
    if (item.is_primitive()) {
      plain.push_back(item);
    } else if (exists == nullptr) {
      auto condition = parse_condition(item);
      NIXIE_TRY(condition);
      values += condition->passes - 1;
      leaf.conditions.push_back(std::move(*condition));
    } else if (!exists->is_bool()) {
      return failure("exists match pattern must be either true or false.");
    } else if (exists->get_bool()) {
      leaf.conditions.push_back({[](const Scalar&) { return true; }});
    } else {
      leaf.if_absent = true;
    }
  }
  if (!plain.empty()) leaf.conditions.push_back(one_of(plain));
  return Complexity{.keys = 1, .combinations = static_cast<double>(values * depth.written)};
}

Fallible<Complexity> read_alternatives(const json::value& value, std::vector<Node>& branches, Depth depth) {
  const auto is_pattern = [](const json::value& branch) { return branch.is_object() && !branch.get_object().empty(); };
  if (!value.is_array() || value.get_array().size() < 2 || !std::ranges::all_of(value.get_array(), is_pattern)) {
    return failure("There must be at least 2 objects in an $or relationship.");
  }
  Complexity sum{.combinations = 0};
  for (const json::value& branch : value.get_array()) {
    const auto part = read_object(branch.get_object(), branches.emplace_back(), depth);
    NIXIE_TRY(part);
    sum = {std::max(sum.keys, part->keys), sum.combinations + part->combinations, sum.nested || part->nested};
  }
  return sum;
}

Fallible<Complexity> read_member(std::string_view key, const json::value& value, Node& node, Depth depth) {
  if (key == "$or") return read_alternatives(value, node.alternatives.emplace_back(), depth);
  if (key.size() > Pattern::max_key_bytes) return failure("A key is longer than {} bytes", Pattern::max_key_bytes);
  const auto path = split(key, '.');
  depth.expanded += path.size() - 1;
  if (depth.expanded > Pattern::max_depth) return failure("Keys nest more than {} deep", Pattern::max_depth);
  Node* parent = &node;
  for (const std::string_view part : std::span(path).first(path.size() - 1))
    parent = &parent->children[std::string(part)];
  if (value.is_array()) {
    return read_leaf(value.get_array(), parent->leaves.emplace_back(Node::Leaf{std::string(path.back())}), depth);
  }
  if (!value.is_object()) return failure("\"{}\" must be an object or an array", aws::excerpt(key));
  if (value.get_object().empty()) return failure("Empty objects are not allowed");
  Node& child = parent->children[std::string(path.back())];
  auto inner = read_object(value.get_object(), child, {depth.written + 1, depth.expanded + 1});
  if (inner) inner->nested = true;
  return inner;
}

Fallible<Complexity> read_object(const json::object& object, Node& node, Depth depth) {
  Complexity all;
  for (const auto& member : object) {
    const auto part = read_member(member.key(), member.value(), node, depth);
    NIXIE_TRY(part);
    all = {all.keys + part->keys, all.combinations * part->combinations, all.nested || part->nested};
  }
  return all;
}

// The members of `object` whose keys start with `prefix`. Through dotted keys, one object of a document can be
// spread over several of these.
struct View {
  const json::object* object;
  std::string prefix;

  [[nodiscard]] const json::value* find(const std::string& key, Budget& budget) const {
    budget.spend(8 + (prefix.size() + key.size()) / 4);
    return prefix.empty() ? object->if_contains(key) : object->if_contains(prefix + key);
  }
};

// Whether `test` holds of the value, or of an element if it is an array. It stops once the budget is spent.
bool any_element(const json::value& value, Budget& budget, const auto& test) {
  if (!budget.spend(1)) return true;
  if (!value.is_array()) return test(value);
  return std::ranges::any_of(value.get_array(),
                             [&](const json::value& item) { return any_element(item, budget, test); });
}

bool leaf_holds(const Node::Leaf& leaf, std::span<const View> views, Budget& budget) {
  bool present = false;
  const auto passes = [&](const json::value& value) {
    if (value.is_object()) return false;
    present = true;
    const Scalar scalar(value, budget);
    return std::ranges::any_of(leaf.conditions, [&](const Condition& condition) {
      return !budget.spend(condition.passes) || condition.holds(scalar);
    });
  };
  for (const View& view : views) {
    const json::value* value = view.find(leaf.key, budget);
    if (value != nullptr && any_element(*value, budget, passes)) return true;
  }
  return leaf.if_absent && !present;
}

bool node_holds(const Node& node, std::span<const View> views, Budget& budget);

// In an array, all of the child must hold of one element.
bool child_holds(const std::string& key, const Node& child, std::span<const View> views, Budget& budget) {
  std::vector<View> inner;
  bool has_elements = false;
  const auto element_holds = [&](const json::value& element) {
    has_elements |= element.is_object();
    return element.is_object() && node_holds(child, std::array{View{&element.get_object()}}, budget);
  };
  for (const View& view : views) {
    inner.push_back({view.object, view.prefix + key + '.'});
    const json::value* value = view.find(key, budget);
    if (value == nullptr) continue;
    if (value->is_object()) inner.push_back({&value->get_object()});
    if (value->is_array() && any_element(*value, budget, element_holds)) return true;
  }
  return !has_elements && node_holds(child, inner, budget);
}

bool node_holds(const Node& node, std::span<const View> views, Budget& budget) {
  const auto one_holds = [&](const std::vector<Node>& branches) {
    return std::ranges::any_of(branches, [&](const Node& branch) { return node_holds(branch, views, budget); });
  };
  return !budget.is_spent() &&
         std::ranges::all_of(node.leaves, [&](const Node::Leaf& leaf) { return leaf_holds(leaf, views, budget); }) &&
         std::ranges::all_of(
             node.children, [&](const auto& child) { return child_holds(child.first, child.second, views, budget); }) &&
         std::ranges::all_of(node.alternatives, one_holds);
}

}  // namespace

Fallible<Pattern> Pattern::parse(std::string_view text) {
  if (text.size() > max_bytes) return failure("The pattern is longer than {} bytes", max_bytes);
  json::parse_options options;
  options.max_depth = max_depth;
  json::error_code error;
  const json::value written = json::parse(without_byte_order_mark(text), error, {}, options);
  if (error) return failure("failed to parse JSON: {}", error.message());
  if (!written.is_object()) return failure("Filter is not an object");
  auto root = std::make_shared<Node>();
  const auto complexity = read_object(written.get_object(), *root, {});
  NIXIE_TRY(complexity);
  return Pattern(std::move(root), *complexity);
}

std::optional<bool> Pattern::matches(const Document& document, Budget& budget) const {
  budget.begin_match();
  const json::object* object = document.root().if_object();
  const bool holds = object != nullptr && node_holds(*root_, std::array{View{object}}, budget);
  return budget.is_spent() ? std::nullopt : std::optional(holds);
}

}  // namespace nixie::filter
