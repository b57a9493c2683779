#include "client/json.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <simdjson.h>

#include "base/text.h"
#include "triage/json_text.h"

namespace nixie::client {

using simdjson::dom::element;

struct JsonBridge {
  static Json wrap(element value) {
    Json json;
    json.element_ = std::bit_cast<decltype(json.element_)>(value);
    json.present_ = !value.is_null();
    return json;
  }

  template <class T>
  static std::optional<T> as(const Json& json) {
    T value{};
    if (!json || std::bit_cast<element>(json.element_).get(value) != simdjson::SUCCESS) return std::nullopt;
    return value;
  }
};

Json Json::operator[](std::string_view key) const {
  const auto object = JsonBridge::as<simdjson::dom::object>(*this);
  element member;
  return object && object->at_key(key).get(member) == simdjson::SUCCESS ? JsonBridge::wrap(member) : Json();
}

bool Json::is_object() const {
  return JsonBridge::as<simdjson::dom::object>(*this).has_value();
}

bool Json::is_array() const {
  return JsonBridge::as<simdjson::dom::array>(*this).has_value();
}

bool Json::is_true() const {
  return JsonBridge::as<bool>(*this).value_or(false);
}

std::optional<std::string_view> Json::string() const {
  return JsonBridge::as<std::string_view>(*this);
}

std::optional<std::int64_t> Json::integer() const {
  const auto digits = string();
  if (digits) return parse_integer(*digits);
  if (const auto whole = JsonBridge::as<std::int64_t>(*this)) return whole;
  const double real = JsonBridge::as<double>(*this).value_or(NAN);
  if (std::abs(real) < 0x1p53 && real == std::trunc(real)) return static_cast<std::int64_t>(real);
  return std::nullopt;
}

std::vector<Json> Json::elements() const {
  std::vector<Json> all;
  if (const auto array = JsonBridge::as<simdjson::dom::array>(*this)) {
    all.reserve(array->size());
    for (const element value : *array) all.push_back(JsonBridge::wrap(value));
  }
  return all;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> all;
  if (const auto object = JsonBridge::as<simdjson::dom::object>(*this)) {
    all.reserve(object->size());
    for (const auto [key, value] : *object) all.emplace_back(key, JsonBridge::wrap(value));
  }
  return all;
}

namespace {

// Each takes 20 bytes in the parser, and several times that in what is made of it.
constexpr std::size_t max_json_values = 3'000'000;

// Keys count too.
bool has_too_many_values(std::string_view text) {
  if (text.size() <= max_json_values) return false;
  std::size_t values = 1;
  for (std::size_t at = 0; at < text.size() && values <= max_json_values;) {
    const char c = text[at];
    if (c == ',' || c == ':' || c == '[' || c == '{') ++values;
    at += c == '"' ? std::min(triage::json_value_size(text.substr(at)), text.size()) : 1;
  }
  return values > max_json_values;
}

}  // namespace

struct JsonParser::State {
  simdjson::dom::parser parser;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::~JsonParser() = default;

Fallible<Json> JsonParser::parse(std::string_view text) {
  if (has_too_many_values(text)) return failure("it has more than three million keys and values");
  element root;
  const simdjson::error_code error = state_->parser.parse(text.data(), text.size()).get(root);
  if (error == simdjson::UTF8_ERROR) return failure("it is not UTF-8");
  if (error == simdjson::DEPTH_ERROR) return failure("it is nested more than {} deep", simdjson::DEFAULT_MAX_DEPTH);
  if (error == simdjson::MEMALLOC) return failure("there is not enough memory");
  if (error != simdjson::SUCCESS) return failure("it is not valid JSON");
  return JsonBridge::wrap(root);
}

namespace {

bool needs_escape(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\';
}

// The length of the prefix that needs no escape, found eight bytes at a time.
std::size_t plain_prefix(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const auto any_below = [](std::uint64_t word, std::uint64_t limit) { return (word - ones * limit) & ~word; };
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + 8 <= text.size(); size += 8) {
    std::memcpy(&word, text.data() + size, 8);
    const std::uint64_t hits =
        any_below(word, 0x20) | any_below(word ^ (ones * '"'), 1) | any_below(word ^ (ones * '\\'), 1);
    if ((hits & (ones * 0x80)) != 0) break;
  }
  while (size < text.size() && !needs_escape(text[size])) ++size;
  return size;
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view characters = "\"\\\n\r\t";
  constexpr std::string_view letters = "\"\\nrt";
  out += '"';
  for (std::size_t plain = 0; (plain = plain_prefix(text)) < text.size(); text.remove_prefix(plain + 1)) {
    out.append(text.substr(0, plain)) += '\\';
    if (const auto* known = std::ranges::find(characters, text[plain]); known != characters.end()) {
      out += letters[known - characters.begin()];
    } else {
      out += fmt::format("u{:04x}", static_cast<int>(text[plain]));
    }
  }
  out.append(text) += '"';
}

std::string safe_for_terminal(std::string json) {
  // The first bytes of the characters that printable() escapes and JSON need not.
  if (!json.contains('\x7f') && !json.contains('\xc2') && !json.contains('\xe2')) return json;
  std::string safe;
  for (std::string_view rest = json; !rest.empty();) {
    const std::string_view character = take_character(rest);
    const bool harmless = character < "\x7f" || printable(character) == character;
    safe += harmless ? character : unicode_escape(character);
  }
  return safe;
}

void JsonWriter::new_line() {
  if (indent_ > 0) out_.append("\n").append(closers_.size() * indent_, ' ');
}

void JsonWriter::begin_value() {
  if (std::exchange(after_key_, false) || closers_.empty()) return;
  if (!std::exchange(first_, false)) out_ += ',';
  new_line();
}

JsonWriter& JsonWriter::open(char opener, char closer) {
  begin_value();
  out_ += opener;
  closers_ += closer;
  first_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!std::exchange(first_, false)) new_line();
  out_ += closer;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name).out_ += indent_ > 0 ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view value) {
  begin_value();
  append_json_string(out_, value);
  return *this;
}

JsonWriter& JsonWriter::strings(const std::vector<std::string>& values) {
  array();
  for (const std::string& value : values) string(value);
  return end();
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  begin_value();
  out_ += json;
  return *this;
}

std::string JsonWriter::finish() {
  while (!closers_.empty()) end();
  return std::move(out_);
}

}  // namespace nixie::client
