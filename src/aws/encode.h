#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "aws/wire.h"
#include "base/encoding.h"

namespace nixie::aws {

// Writes a reply in one protocol. A list's items are written under the list's name, and an entry's value as "Value".
class Writer {
 public:
  enum class Container { structure, list, map };

  virtual ~Writer() = default;

  virtual void text(const Name& name, std::string_view value) = 0;
  virtual void literal(const Name& name, std::string_view value) = 0;  // a number, a bool, or ready-made JSON
  virtual void begin(Container container, const Name& name) = 0;
  virtual void end(Container container, const Name& name) = 0;
  virtual void begin_entry(const Name& map, std::string_view key) = 0;
  virtual void end_entry(const Name& map) = 0;
};

// Both append to `out`. The JSON writer gives the outermost value no name.
[[nodiscard]] std::unique_ptr<Writer> make_json_writer(std::string& out);
[[nodiscard]] std::unique_ptr<Writer> make_xml_writer(std::string& out);

// A value that is JSON already.
struct RawJson {
  std::string text;
};

// A list that is written even when it is empty.
template <class List>
struct EvenIfEmpty {
  List& list;
};

// Empty lists and maps are left out, as SQS leaves them out, and so are empty optionals.
template <class T>
void encode(Writer& writer, const Name& name, T& value) {
  using enum Writer::Container;
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    writer.text(name, value);
  } else if constexpr (std::same_as<std::remove_const_t<T>, bool>) {
    writer.literal(name, value ? "true" : "false");
  } else if constexpr (std::integral<T>) {
    writer.literal(name, std::to_string(value));
  } else if constexpr (std::same_as<T, Blob>) {
    writer.text(name, to_base64(value.bytes));
  } else if constexpr (std::same_as<T, RawJson>) {
    writer.literal(name, value.text);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) encode(writer, name, *value);
  } else if constexpr (WireMap<T>) {
    if (value.empty()) return;
    writer.begin(map, name);
    for (auto& [key, item] : value) {
      writer.begin_entry(name, key);
      encode(writer, "Value", item);
      writer.end_entry(name);
    }
    writer.end(map, name);
  } else if constexpr (requires { value.list; }) {
    writer.begin(list, name);
    for (auto& item : value.list) encode(writer, name, item);
    writer.end(list, name);
  } else if constexpr (WireList<T>) {
    if (EvenIfEmpty<T> items{value}; !value.empty()) encode(writer, name, items);
  } else {
    writer.begin(structure, name);
    const auto field = [&](const Name& member, auto&& member_value) { encode(writer, member, member_value); };
    value.describe(field);
    writer.end(structure, name);
  }
}

}  // namespace nixie::aws
