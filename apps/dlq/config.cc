#include <algorithm>
#include <array>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "client/endpoint.h"
#include "command_line.h"

namespace nixie::dlq {
namespace {

constexpr std::array<std::string_view, 4> target_keys{"target", "dlq", "queue-url", "function-name"};
constexpr std::array<std::string_view, 3> other_safe_keys{"region", "rate", "max-rate"};
constexpr std::size_t max_bytes = 64 << 10;

bool among(std::span<const std::string_view> keys, std::string_view key) {
  return std::ranges::count(keys, key) > 0;
}

// A file that was merely found may have come with someone else's repository.
Fallible<> check_found(const std::string& key, const std::string& value) {
  const auto url = client::Url::parse(value);
  if (url && !url->aws_region()) return failure("this URL would choose the endpoint; give the queue's name");
  if (among(target_keys, key) || among(other_safe_keys, key)) return {};
  return failure("a dlq.yaml that is only found may name targets and rates, but not \"{}\"; name it with --config",
                 key);
}

// A target in the file does not go with one on the command line, nor with a file of messages, which may be for another.
bool applies(const Arguments& typed, const std::string& key) {
  if (!among(target_keys, key)) return find_flag(key)->applies_to(typed.command);
  const auto is_typed = [&](std::string_view name) { return typed.has(name); };
  const bool needs_none = typed.has("from-file") && (typed.has("to") || only_looks(typed.command));
  return find_flag("queue-url")->applies_to(typed.command) && std::ranges::none_of(target_keys, is_typed) &&
         !needs_none;
}

Fallible<> add_entry(const Arguments& typed, const std::string& key, const Yaml& node, Arguments& arguments) {
  const Flag* flag = find_flag(key);
  if (key == "config" || (flag == nullptr && key != "target")) {
    return failure("there is no setting \"{}\"{}", key, key == "config" ? "" : suggestion(key, flag_names("")));
  }
  if (node.kind != Yaml::Kind::scalar) return failure("\"{}\" needs one value", key);
  std::string value = node.text;
  if (flag != nullptr && flag->value.empty()) {
    constexpr std::array<std::string_view, 2> yes{"yes", "on"};
    constexpr std::array<std::string_view, 2> no{"no", "off"};
    if (among(yes, to_lower(value)) || among(no, to_lower(value)))
      value = among(yes, to_lower(value)) ? "true" : "false";
  }
  if (!typed.has("config")) NIXIE_TRY(check_found(key, value));
  if (applies(typed, key) && arguments.values.emplace(key, value).second) arguments.defaulted.insert(key);
  return {};
}

}  // namespace

Fallible<> add_defaults(Arguments& arguments) {
  const std::string path = arguments.has("config") ? arguments.get("config") : "dlq.yaml";
  if (!arguments.has("config") && !file_exists(path)) return {};
  auto text = read_text_file(path);
  NIXIE_TRY(text);
  if (text->size() > max_bytes) return failure("{} is larger than 64 KiB", path);
  const auto documents = parse_yaml(*text);
  if (!documents) return failure("{}, {}", path, documents.error().message);
  const Arguments typed = arguments;
  std::set<std::string> keys;
  for (const Yaml& document : *documents) {
    if (document.kind != Yaml::Kind::map) return failure("{}: expected lines like \"rate: 100\"", path);
    for (const Yaml& entry : document.children) {
      std::string key = entry.key;
      std::ranges::transform(key, key.begin(), [](char c) { return c == '_' ? '-' : ascii_lower(c); });
      const Fallible<> added =
          keys.insert(key).second ? add_entry(typed, key, entry, arguments) : failure("\"{}\" is set twice", key);
      if (!added) return failure("{}, line {}: {}", path, entry.line, added.error().message);
    }
  }
  return {};
}

}  // namespace nixie::dlq
