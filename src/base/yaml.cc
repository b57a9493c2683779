#include "base/yaml.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "base/text.h"

namespace nixie {
namespace {

constexpr int most_levels = 32;
constexpr std::ptrdiff_t most_values = 250'000;  // yaml-cpp spends 600 bytes on each
constexpr std::ptrdiff_t most_signs = 1'000'000;
constexpr std::string_view too_much = "the file has over 250,000 values, a million signs or 64 MiB";

// Counts values before yaml-cpp builds them. It also ends the endless empty documents that
// yaml-cpp finds at a sign that can start no value.
class Census final : public YAML::EventHandler {
 public:
  std::ptrdiff_t values = 0;

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma or sign");
  }
  void OnNull(const YAML::Mark&, YAML::anchor_t) override { ++values; }
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override { ++values; }
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override { ++values; }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
    ++values;
  }
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
    ++values;
  }
  void OnSequenceEnd() override {}
  void OnMapEnd() override {}
  void OnDocumentEnd() override {}

 private:
  int start_ = -1;
};

// Keys count as values here. Throws as YAML::LoadAll does.
bool has_too_many_values(const std::string& text) {
  // The scanner holds all the tokens between a pair of brackets at once.
  const auto is_sign = [](char c) { return std::string_view(R"(,[]{}:?&*!#"')").contains(c); };
  if (std::ranges::count_if(text, is_sign) > most_signs) return true;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Census census;
  while (census.values <= most_values && parser.HandleNextDocument(census)) continue;
  return census.values > most_values;
}

// Aliases can make a small file stand for a huge document.
struct Budget {
  std::ptrdiff_t values = most_values;
  std::ptrdiff_t bytes = 64 << 20;
};

Fallible<> fill(Yaml& into, const YAML::Node& node, int level, Budget& budget) {
  budget.bytes -= std::ssize(into.key) + std::ssize(node.Scalar());
  if (level > most_levels) return into.mistake("this is nested more than {} levels deep", most_levels);
  if (--budget.values < 0 || budget.bytes < 0) return into.mistake("{}", too_much);
  if (node.IsNull()) return {};
  into.kind = node.IsScalar() ? Yaml::Kind::scalar : node.IsMap() ? Yaml::Kind::map : Yaml::Kind::list;
  into.text = node.Scalar();
  into.quoted = node.Tag() != "?";
  if (into.quoted && node.Tag() != "!" && node.Tag() != "tag:yaml.org,2002:str")
    return into.mistake("a value that starts with ! needs quotes");
  std::set<std::string> keys;
  for (const auto& entry : node) {
    const YAML::Node& start = node.IsMap() ? entry.first : entry;
    Yaml& child = into.children.emplace_back(Yaml{.line = start.Mark().line + 1});
    if (node.IsMap()) {
      child.key = start.Scalar();
      if (!keys.insert(child.key).second) return child.mistake("this key is there twice");
    }
    NIXIE_TRY(fill(child, node.IsMap() ? entry.second : entry, level + 1, budget));
  }
  return {};
}

std::string as_json(const Yaml& node) {
  const auto quote = [](std::string_view text) { return boost::json::serialize(boost::json::string_view(text)); };
  if (node.kind == Yaml::Kind::null) return "null";
  if (node.kind == Yaml::Kind::scalar) {
    if (node.quoted) return quote(node.text);
    if (parse_boolean(node.text)) return to_lower(node.text);
    boost::json::error_code error;
    return boost::json::parse(node.text, error).is_number() ? node.text : quote(node.text);
  }
  const bool map = node.kind == Yaml::Kind::map;
  std::vector<std::string> items;
  items.reserve(node.children.size());
  for (const Yaml& child : node.children) items.push_back((map ? quote(child.key) + ":" : "") + as_json(child));
  return fmt::format("{}{}{}", map ? '{' : '[', fmt::join(items, ","), map ? '}' : ']');
}

}  // namespace

bool Yaml::is(std::string_view name) const {
  const auto letters = std::views::filter([](char c) { return c != '-' && c != '_'; });
  return std::ranges::equal(key | letters, name | letters, {}, ascii_lower, ascii_lower);
}

const Yaml* Yaml::find(std::string_view name) const {
  const auto found = std::ranges::find_if(children, [&](const Yaml& child) { return child.is(name); });
  return found == children.end() || found->kind == Kind::null ? nullptr : &*found;
}

Fallible<> Yaml::expect_map(std::string_view what, std::span<const std::string_view> names) const {
  if (kind != Kind::map) return mistake("{} is a map with some of the keys {}", what, fmt::join(names, ", "));
  std::set<std::string_view> seen;
  for (const Yaml& child : children) {
    const auto name = std::ranges::find_if(names, [&](std::string_view known) { return child.is(known); });
    if (name == names.end()) return child.mistake("{} has no such key. Its keys are {}", what, fmt::join(names, ", "));
    if (!seen.insert(*name).second) return child.mistake("{} is there twice", *name);
  }
  return {};
}

std::string Yaml::text_or_json() const {
  return kind == Kind::scalar ? text : as_json(*this);
}

Fallible<std::vector<Yaml>> parse_yaml(const std::string& text) {
  std::vector<Yaml> documents;
  Budget budget;
  try {
    if (has_too_many_values(text)) return Yaml().mistake("{}", too_much);
    for (const YAML::Node& node : YAML::LoadAll(text)) {
      if (!node.IsNull()) NIXIE_TRY(fill(documents.emplace_back(Yaml{.line = node.Mark().line + 1}), node, 1, budget));
    }
  } catch (const YAML::Exception& error) {
    // What follows a colon is a quotation.
    return failure("line {}: this is not valid YAML ({}). Indent with spaces, and quote values that hold signs.",
                   error.mark.line + 1, error.msg.substr(0, error.msg.find(':')));
  }
  return documents;
}

}  // namespace nixie
