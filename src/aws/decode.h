#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aws/document.h"
#include "aws/wire.h"
#include "base/time.h"

namespace nixie::aws {

// AWS passes over members that it does not know. Nixie's own actions do not.
enum class UnknownMembers { ignore, refuse };

// Fills a request struct from a document, and keeps the first error.
class Decoder {
 public:
  explicit Decoder(UnknownMembers unknown) : unknown_(unknown) {}

  template <class Request>
  [[nodiscard]] Result<Request> decode(const Node& root) {
    Request request;
    read(root, "the request", request);
    if (error_) return std::unexpected(std::move(*error_));
    return request;
  }

 private:
  struct Entry {
    std::string_view key;
    const Node* value;
  };

  void read(const Node& node, const Name& name, std::string& text);
  void read(const Node& node, const Name& name, std::int64_t& integer);
  void read(const Node& node, const Name& name, double& real);
  void read(const Node& node, const Name& name, bool& flag);
  void read(const Node& node, const Name& name, Timestamp& time);
  void read(const Node& node, const Name& name, Blob& blob);

  template <class Collection>
  void read(const Node& node, const Name& name, EvenIfEmpty<Collection>& wrapper) {
    read(node, name, wrapper.collection);
  }

  template <class T>
  void read(const Node& node, const Name& name, std::optional<T>& optional) {
    read(node, name, optional.emplace());
  }

  template <WireList List>
  void read(const Node& node, const Name& name, List& list) {
    const auto items = items_of(node, name);
    list.reserve(list.size() + items.size());
    for (const Node* item : items) read(*item, name, list.emplace_back());
  }

  template <WireMap Map>
  void read(const Node& node, const Name& name, Map& map) {
    const auto entries = entries_of(node, name);
    if constexpr (requires { map.capacity(); }) map.reserve(map.size() + entries.size());
    for (const auto [key, item] : entries) {
      typename Map::value_type::second_type value;
      read(*item, name, value);
      map.insert(map.end(), {std::string(key), std::move(value)});
    }
  }

  template <class Struct>
  void read(const Node& node, const Name& name, Struct& structure) {
    if (!expect(node, Node::Kind::structure, name, "a structure")) return;
    std::vector<std::string_view> known;
    const auto field = [&](const Name& member, auto&& value) {
      if (unknown_ == UnknownMembers::refuse) known.push_back(member.json);
      if (const Node* found = find(node, member)) read(*found, member, value);
    };
    structure.describe(field);
    if (unknown_ == UnknownMembers::refuse) refuse_others(node, known);
  }

  [[nodiscard]] static const Node* find(const Node& structure, const Name& name);
  [[nodiscard]] std::vector<const Node*> items_of(const Node& node, const Name& name);
  [[nodiscard]] std::vector<Entry> entries_of(const Node& node, const Name& name);
  [[nodiscard]] bool expect(const Node& node, Node::Kind kind, const Name& name, std::string_view wanted);
  void refuse_others(const Node& node, const std::vector<std::string_view>& known);
  void fail(std::unexpected<Error> error);

  UnknownMembers unknown_;
  std::optional<Error> error_;
};

template <class Request>
[[nodiscard]] Result<Request> from_json(const std::string& body, UnknownMembers unknown = UnknownMembers::ignore) {
  auto document = parse_json(body);
  NIXIE_TRY(document);
  return Decoder(unknown).decode<Request>(*document);
}

}  // namespace nixie::aws
