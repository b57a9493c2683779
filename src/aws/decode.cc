#include "aws/decode.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"

namespace nixie::aws {

using Kind = Node::Kind;

void Decoder::read(const Node& node, const Name& name, std::string& text) {
  if (expect(node, Kind::text, name, "a string")) text = node.text;
}

void Decoder::read(const Node& node, const Name& name, std::int64_t& integer) {
  // Some clients put numbers in JSON strings, and AWS takes them.
  if (node.kind == Kind::query || node.kind == Kind::text) {
    const auto parsed = parse_integer(node.text);
    if (!parsed) return fail(invalid_value(name.json, node.text, "Must be an integer."));
    integer = *parsed;
  } else if (expect(node, Kind::integer, name, "an integer")) {
    integer = node.integer;
  }
}

void Decoder::read(const Node& node, const Name& name, Blob& blob) {
  if (!expect(node, Kind::text, name, "a base64 string")) return;
  auto bytes = from_base64(node.text);
  if (!bytes) return fail(invalid_value(name.json, node.text, "Must be base64."));
  blob.bytes = std::move(*bytes);
}

const Node* Decoder::find(const Node& structure, const Name& name) {
  const Node* found = structure.kind == Kind::query ? structure.member(name.query) : nullptr;
  return found != nullptr ? found : structure.member(name.json);
}

std::vector<const Node*> Decoder::items_of(const Node& node, const Name& name) {
  std::vector<const Node*> items;
  if (!expect(node, Kind::list, name, "a list")) return items;
  items.reserve(node.children.size());
  const auto index_of = [](const Node* item) { return parse_integer(item->name); };
  for (const Node& child : node.children) {
    if (node.kind == Kind::list || index_of(&child)) items.push_back(&child);
  }
  if (node.kind == Kind::list) return items;
  std::ranges::sort(items, {}, index_of);
  // A single item may come without its number: "AttributeName=All".
  if (!node.text.empty() || items.size() < node.children.size()) items.push_back(&node);
  return items;
}

std::vector<Decoder::Entry> Decoder::entries_of(const Node& node, const Name& name) {
  std::vector<Entry> entries;
  if (!expect(node, Kind::structure, name, "a map")) return entries;
  if (node.kind == Kind::structure) {
    for (const Node& child : node.children) entries.push_back({child.name, &child});
    return entries;
  }
  static const Node empty{.kind = Kind::query};
  for (const Node* item : items_of(node, name)) {
    const Node* key = item->member(name.key);
    const Node* value = item->member("Value");
    if (key == nullptr) {
      fail(missing_parameter(fmt::format("{}.N.{}", name.query, name.key)));
    } else {
      entries.push_back({key->text, value != nullptr ? value : &empty});
    }
  }
  return entries;
}

bool Decoder::expect(const Node& node, Kind kind, const Name& name, std::string_view wanted) {
  if (node.kind == kind || node.kind == Kind::query) return true;
  fail(error(Code::serialization, "Expected {} in {}.", wanted, name.json));
  return false;
}

void Decoder::refuse_others(const Node& node, const std::vector<std::string_view>& known) {
  for (const Node& child : node.children) {
    if (error_ || std::ranges::count(known, child.name) > 0) continue;
    std::string names;
    for (const std::string_view name : known) names.append(names.empty() ? "" : ", ").append(name);
    fail(error(Code::invalid_parameter_value, "Unknown field {}. The fields here are {}.", excerpt(child.name), names));
  }
}

void Decoder::fail(std::unexpected<Error> error) {
  if (!error_) error_ = std::move(error.error());
}

}  // namespace nixie::aws
