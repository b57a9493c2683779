#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aws/wire.h"
#include "base/encoding.h"
#include "base/time.h"

namespace nixie::aws {

// Writes a reply in one protocol. A list's items are written under the list's name, and an entry's value as "Value".
class Writer {
 public:
  enum class Container { structure, list, map };

  virtual ~Writer() = default;

  virtual void text(const Name& name, std::string_view value) = 0;
  virtual void literal(const Name& name, std::string_view value) = 0;  // ready-made JSON
  virtual void boolean(const Name& name, bool value);
  virtual void integer(const Name& name, std::int64_t value);
  virtual void real(const Name& name, double value);  // finite
  virtual void time(const Name& name, Timestamp value);
  virtual void blob(const Name& name, std::string_view bytes);
  virtual void begin(Container container, const Name& name) = 0;
  virtual void end(Container container, const Name& name) = 0;
  virtual void begin_entry(const Name& map, std::string_view key) = 0;
  virtual void end_entry(const Name& map) = 0;
};

// SQS's lists and maps have no element of their own. Those of other services wrap a <member> or <entry> for each item.
enum class QueryLayout { flat, wrapped };

// All append to `out`. JSON and CBOR give the outermost value no name.
[[nodiscard]] std::unique_ptr<Writer> make_json_writer(std::string& out);
[[nodiscard]] std::unique_ptr<Writer> make_xml_writer(std::string& out, QueryLayout layout = QueryLayout::flat);
[[nodiscard]] std::unique_ptr<Writer> make_cbor_writer(std::string& out);

// The shortest text that reads back as `value`, and not as an integer: "21.0".
[[nodiscard]] std::string decimal(double value);

// A value that is JSON already.
struct RawJson {
  std::string text;
};

// Empty lists and maps are left out, as SQS leaves them out, and so are empty optionals.
template <class T>
void encode(Writer& writer, const Name& name, T& value) {
  using enum Writer::Container;
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    writer.text(name, value);
  } else if constexpr (std::same_as<Plain, bool>) {
    writer.boolean(name, value);
  } else if constexpr (std::integral<T>) {
    writer.integer(name, static_cast<std::int64_t>(value));
  } else if constexpr (std::same_as<Plain, double>) {
    writer.real(name, value);
  } else if constexpr (std::same_as<Plain, Timestamp>) {
    writer.time(name, value);
  } else if constexpr (std::same_as<Plain, Blob>) {
    writer.blob(name, value.bytes);
  } else if constexpr (std::same_as<Plain, RawJson>) {
    writer.literal(name, value.text);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) encode(writer, name, *value);
  } else if constexpr (WireMap<T> || WireList<T>) {
    if (EvenIfEmpty<T> items{value}; !value.empty()) encode(writer, name, items);
  } else if constexpr (!is_even_if_empty<Plain>) {
    writer.begin(structure, name);
    const auto field = [&](const Name& member, auto&& member_value) { encode(writer, member, member_value); };
    value.describe(field);
    writer.end(structure, name);
  } else if constexpr (WireMap<decltype(value.collection)>) {
    writer.begin(map, name);
    for (auto& [key, item] : value.collection) {
      writer.begin_entry(name, key);
      encode(writer, "Value", item);
      writer.end_entry(name);
    }
    writer.end(map, name);
  } else {
    writer.begin(list, name);
    for (auto& item : value.collection) encode(writer, name, item);
    writer.end(list, name);
  }
}

template <class T>
[[nodiscard]] std::string to_json(T&& value) {
  std::string json;
  encode(*make_json_writer(json), "", value);
  return json;
}

}  // namespace nixie::aws
