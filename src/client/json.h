#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace nixie::client {

// A value inside a parsed document, or the absence of one. Valid until its parser parses again.
class Json {
 public:
  Json() = default;

  // Absent if this is not an object, or the member is missing or null.
  [[nodiscard]] Json operator[](std::string_view key) const;

  explicit operator bool() const { return present_; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] std::optional<std::string_view> string() const;

  // A whole number, even with a point, or a string that holds one: AWS writes both.
  [[nodiscard]] std::optional<std::int64_t> integer() const;

  // These are empty for a value of another type.
  [[nodiscard]] std::string text() const { return std::string(string().value_or("")); }
  [[nodiscard]] std::vector<Json> elements() const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Json>> members() const;

 private:
  friend struct JsonBridge;

  std::array<std::uintptr_t, 2> element_{};  // simdjson's, whose header is too heavy to include here
  bool present_ = false;
};

class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  [[nodiscard]] Fallible<Json> parse(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Appends `text`, which is UTF-8, as a JSON string with only the escapes that JSON requires.
void append_json_string(std::string& out, std::string_view text);

// The same JSON with an escape for each character that could affect a terminal.
[[nodiscard]] std::string safe_for_terminal(std::string json);

// Writes one JSON value from left to right.
class JsonWriter {
 public:
  explicit JsonWriter(int indent = 0) : indent_(indent) {}

  JsonWriter& object() { return open('{', '}'); }
  JsonWriter& array() { return open('[', ']'); }
  JsonWriter& end();

  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view value);
  JsonWriter& number(std::int64_t value) { return raw(std::to_string(value)); }
  JsonWriter& count(std::uint64_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& strings(const std::vector<std::string>& values);
  JsonWriter& raw(std::string_view json);

  JsonWriter& field(std::string_view name, std::string_view value) { return key(name).string(value); }
  JsonWriter& field_unless_empty(std::string_view name, std::string_view value) {
    return value.empty() ? *this : field(name, value);
  }

  // Ends all that is still open.
  [[nodiscard]] std::string finish();

 private:
  JsonWriter& open(char opener, char closer);
  void begin_value();
  void new_line();

  std::string out_;
  std::string closers_;
  int indent_;
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace nixie::client
