#include "aws/document.h"

#include <algorithm>

#include <simdjson.h>

#include "base/encoding.h"
#include "base/text.h"

namespace nixie::aws {
namespace {

using Kind = Node::Kind;

constexpr std::size_t large_json_bytes = 2 << 20;

// False once there are too many values.
bool convert(simdjson::dom::element element, Node& node, std::size_t& values) {
  if (++values > max_json_values) return false;
  simdjson::dom::object object;
  simdjson::dom::array array;
  if (element.get(node.text) == simdjson::SUCCESS) {
    node.kind = Kind::text;
  } else if (element.get(object) == simdjson::SUCCESS) {
    node.kind = Kind::structure;
    node.children.reserve(std::min(object.size(), max_json_values));
    for (const auto [name, value] : object) {
      if (!convert(value, node.children.emplace_back(Node{.name = name}), values)) return false;
    }
  } else if (element.get(array) == simdjson::SUCCESS) {
    node.kind = Kind::list;
    node.children.reserve(std::min(array.size(), max_json_values));
    for (const auto item : array) {
      if (!convert(item, node.children.emplace_back(), values)) return false;
    }
  } else if (element.get(node.integer) == simdjson::SUCCESS) {
    node.kind = Kind::integer;
  } else if (element.get(node.real) == simdjson::SUCCESS) {
    node.kind = Kind::real;
  } else if (bool flag = false; element.get(flag) == simdjson::SUCCESS) {
    node.kind = Kind::boolean;
    node.integer = flag ? 1 : 0;
  }
  return true;
}

}  // namespace

std::unexpected<Error> bad_body(std::string_view reason) {
  return error(Code::serialization, "The request body is not valid: {}", reason);
}

const Node* Node::member(std::string_view wanted) const {
  const auto found = std::ranges::find(children.rbegin(), children.rend(), wanted, &Node::name);
  return found == children.rend() || found->kind == Kind::null ? nullptr : &*found;
}

Result<JsonDocument> parse_json(const std::string& body) {
  if (body.empty()) return JsonDocument{{.kind = Kind::structure}};
  thread_local simdjson::dom::parser usual_parser;
  const auto own_parser = body.size() > large_json_bytes ? std::make_shared<simdjson::dom::parser>() : nullptr;
  simdjson::dom::parser& parser = own_parser ? *own_parser : usual_parser;
  if (parser.capacity() == 0) {
    if (const auto problem = parser.allocate(64 << 10, max_json_depth + 1))
      return bad_body(simdjson::error_message(problem));
  }
  simdjson::dom::element element;
  if (const auto problem = parser.parse(body).get(element)) return bad_body(simdjson::error_message(problem));
  JsonDocument root{.own_parser = own_parser};
  if (std::size_t values = 0; !convert(element, root, values)) {
    return bad_body(fmt::format("it has more than {} values.", max_json_values));
  }
  if (root.kind != Kind::structure) return bad_body("it must be a JSON object.");
  return root;
}

Result<> QueryDocument::add(std::string_view form) {
  constexpr Code code = Code::malformed_query_string;
  if (form.size() >= max_query_parameters &&
      std::ranges::count(form, '&') >= static_cast<std::ptrdiff_t>(max_query_parameters)) {
    return error(code, "The request has more than {} parameters.", max_query_parameters);
  }
  // Most names and values have no escape, and can point into one copy of the form.
  const auto decode = [this](std::string_view text) -> std::optional<std::string_view> {
    if (!text.contains('%') && !text.contains('+')) return text;
    auto decoded = percent_decode(text, Plus::space);
    return decoded ? std::optional<std::string_view>(decoded_.emplace_back(std::move(*decoded))) : std::nullopt;
  };
  for (const std::string_view parameter : split(decoded_.emplace_back(form), '&')) {
    if (parameter.empty()) continue;
    const std::size_t equals = std::min(parameter.find('='), parameter.size());
    const auto name = decode(parameter.substr(0, equals));
    const auto value = decode(parameter.substr(std::min(equals + 1, parameter.size())));
    if (!name || !value)
      return error(code, "The parameter {} has a malformed % escape.", excerpt(parameter.substr(0, equals)));
    if (name->size() > 256 || std::ranges::count(*name, '.') >= static_cast<std::ptrdiff_t>(max_query_depth)) {
      return error(code, "The parameter name {} is too long or too deeply nested.", excerpt(*name));
    }
    Node* node = &root_;
    for (std::size_t start = 0, end = 0; start <= name->size(); start = end + 1) {
      end = std::min(name->find('.', start), name->size());
      node = &child_of(*node, name->substr(0, end), name->substr(start, end - start));
    }
    node->text = *value;
  }
  return {};
}

Node& QueryDocument::child_of(Node& parent, std::string_view path, std::string_view part) {
  constexpr std::size_t searched = 16;
  std::vector<Node>& children = parent.children;
  // Parameters mostly come in order.
  if (!children.empty() && children.back().name == part) return children.back();
  if (children.empty()) children.reserve(2);
  for (std::size_t place = 0; place < std::min(searched, children.size()); ++place) {
    if (children[place].name == part) return children[place];
  }
  if (children.size() >= searched) {
    const auto [found, added] = places_.try_emplace(path, children.size());
    if (!added) return children[found->second];
  }
  return children.emplace_back(Node{.kind = Kind::query, .name = part});
}

std::string_view QueryDocument::text(std::string_view name) const {
  const Node* node = root_.member(name);
  return node == nullptr ? std::string_view() : node->text;
}

}  // namespace nixie::aws
