#pragma once

#include <optional>
#include <set>

#include "base/yaml.h"
#include "resources/resource.h"

namespace nixie::resources {

// The named resources of one document.
struct Scope {
  std::string region;
  std::set<std::string> arns;

  // `kind` is queue, topic, function or alarm.
  [[nodiscard]] std::string arn_of(std::string_view kind, std::string_view name) const;
};

// Reads the settings of one resource, and keeps the first mistake. A key that was never asked for is a mistake.
class Entry {
 public:
  enum class Type { text, document, integer, number, flag };

  Entry(const Yaml& node, const Scope& scope, Resource& resource);

  // Null if it is absent. `aws_name` is how the actions' errors speak of it, if that is not the key in CamelCase.
  const Yaml* find(std::string_view key, std::string_view aws_name = {});
  const Yaml& require(std::string_view key, std::string_view aws_name = {});

  // Copies those of `keys` that are present, under their names in CamelCase.
  void copy(Type type, std::initializer_list<std::string_view> keys, json::object& into);
  void copy(Type type, std::initializer_list<std::string_view> keys) { copy(type, keys, resource_.settings); }

  [[nodiscard]] json::value value(const Yaml& node, Type type);
  [[nodiscard]] std::string text(const Yaml& node);
  [[nodiscard]] json::object text_map(const Yaml& node);

  // The ARN of the declared resource that `node` names.
  [[nodiscard]] std::string reference(std::string_view kind, const Yaml& node);

  // Likewise, of a map such as {topic: alerts}.
  [[nodiscard]] std::string target(const Yaml& node, std::initializer_list<std::string_view> kinds);

  void refuse(const Yaml& node, std::string_view problem);
  [[nodiscard]] Fallible<> finish();

 private:
  const Yaml& node_;
  const Scope& scope_;
  Resource& resource_;
  std::vector<std::string_view> keys_;
  std::optional<Failure> mistake_;
};

// The items of a list, or else the one value itself. None for null.
[[nodiscard]] std::span<const Yaml> one_or_more(const Yaml& node);

}  // namespace nixie::resources
