#include "aws/decode.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "aws/iso_time.h"
#include "base/encoding.h"
#include "base/text.h"

namespace nixie::aws {

using Kind = Node::Kind;

namespace {

// Services other than SQS put a level between a list or map and its numbers: Tags.member.1, Attributes.entry.1.
const Node* wrapper_in(const Node& node) {
  if (node.kind != Kind::query) return nullptr;
  const Node* members = node.member("member");
  return members != nullptr ? members : node.member("entry");
}

}  // namespace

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

void Decoder::read(const Node& node, const Name& name, double& real) {
  if (node.kind == Kind::query || node.kind == Kind::text) {
    const auto [end, problem] = std::from_chars(node.text.begin(), node.text.end(), real);
    if (problem != std::errc() || end != node.text.end())
      return fail(invalid_value(name.json, node.text, "Must be a number."));
  } else if (node.kind == Kind::integer) {
    real = static_cast<double>(node.integer);
  } else if (expect(node, Kind::real, name, "a number")) {
    real = node.real;
  }
  if (!std::isfinite(real)) fail(invalid_value(name.json, fmt::format("{}", real), "Must be a finite number."));
}

void Decoder::read(const Node& node, const Name& name, bool& flag) {
  if (node.kind == Kind::query || node.kind == Kind::text) {
    const auto parsed = parse_boolean(node.text);
    if (!parsed) return fail(invalid_value(name.json, node.text, "Must be true or false."));
    flag = *parsed;
  } else if (expect(node, Kind::boolean, name, "true or false")) {
    flag = node.integer != 0;
  }
}

void Decoder::read(const Node& node, const Name& name, Timestamp& time) {
  constexpr double year_10000 = 253'402'300'800;
  double seconds = 0;
  if (node.text.contains(':')) {
    const auto parsed = parse_iso_time(node.text);
    if (!parsed) return fail(invalid_value(name.json, node.text, "Must be a time such as 2030-01-31T12:00:00Z."));
    seconds = static_cast<double>(epoch_millis(*parsed)) / 1000;
  } else {
    read(node, name, seconds);
  }
  if (std::isnan(seconds) || seconds < 0 || seconds >= year_10000)
    return fail(invalid_value(name.json, fmt::format("{}", seconds), "Must be a time from 1970 to 9999."));
  time = from_epoch_millis(std::llround(seconds * 1000));
}

void Decoder::read(const Node& node, const Name& name, Blob& blob) {
  if (node.kind == Kind::bytes) {
    blob.bytes = node.text;
    return;
  }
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
  if (const Node* wrapped = wrapper_in(node)) return items_of(*wrapped, name);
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
  entries.reserve(node.children.size());
  if (node.kind == Kind::structure) {
    for (const Node& child : node.children) entries.push_back({child.name, &child});
    return entries;
  }
  static const Node empty{.kind = Kind::query};
  for (const Node* item : items_of(node, name)) {
    const bool lower_case = item->member("key") != nullptr;
    const Node* key = item->member(lower_case ? "key" : name.key);
    const Node* value = item->member(lower_case ? "value" : "Value");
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
