#include "aws/message_attributes.h"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <boost/endian/conversion.hpp>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"

namespace nixie::aws {
namespace {

constexpr std::size_t max_name_bytes = 256;

void append_sized(std::string& out, std::string_view bytes) {
  std::array<unsigned char, 4> size{};
  boost::endian::store_big_u32(size.data(), bytes.size());
  out.append(reinterpret_cast<const char*>(size.data()), size.size()).append(bytes);
}

// At most 38 significant digits, and zero or a magnitude from 1e-128 to 1e126.
bool is_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  std::int64_t exponent = 0;
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const std::string_view power = text.substr(e + 1);
    const auto parsed = parse_integer(power.substr(power.starts_with('+') ? 1 : 0));
    if (!parsed || *parsed > 1'000'000 || *parsed < -1'000'000) return false;
    exponent = *parsed;
    text = text.substr(0, e);
  }
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string digits = std::string(text).erase(point, 1);
  if (digits.empty() || !std::ranges::all_of(digits, is_ascii_digit)) return false;
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return true;
  const std::size_t significant = digits.find_last_not_of('0') - first + 1;
  exponent += static_cast<std::int64_t>(point) - static_cast<std::int64_t>(first) - 1;
  const bool power_of_ten = significant == 1 && digits[first] == '1';
  return significant <= 38 && exponent >= -128 && (exponent < 126 || (exponent == 126 && power_of_ten));
}

// Letters outside ASCII are allowed. Without Unicode's tables, the blocks of Latin-1 signs (lead byte C2) and of
// punctuation and symbols (E2) stand for "not a letter".
bool is_name_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return is_ascii_alphanumeric(c) || c == '_' || c == '-' || c == '.' || (byte >= 0x80 && byte != 0xc2 && byte != 0xe2);
}

Result<> validate_name(std::string_view name) {
  constexpr Code code = Code::invalid_parameter_value;
  if (name.empty()) return error(code, "The request must contain non-empty message (user) attribute names.");
  if (name.size() > max_name_bytes) {
    return error(code, "Message (user) attribute name must be shorter than {} bytes.", max_name_bytes);
  }
  if (equal_ignoring_case(name.substr(0, 4), "aws.") || equal_ignoring_case(name.substr(0, 7), "amazon.")) {
    return error(code,
                 "You can't use message attribute names beginning with 'AWS.' or 'Amazon.'. These strings are "
                 "reserved for internal use.");
  }
  if (!std::ranges::all_of(name, is_name_byte) || !is_message_text(name) || name.starts_with('.') ||
      name.ends_with('.') || name.contains("..")) {
    return error(code,
                 "Message (user) attribute name '{}' can only contain letters, digits, hyphens, underscores and "
                 "single periods, and cannot start or end with a period.",
                 excerpt(name));
  }
  return {};
}

Result<> validate_value(const MessageAttribute& attribute) {
  constexpr Code code = Code::invalid_parameter_value;
  const auto& [name, type, value] = attribute;
  const std::string_view base = std::string_view(type).substr(0, type.find('.'));
  if (type.empty()) return error(code, "The message attribute '{}' must contain a non-empty attribute type.", name);
  if ((base != "String" && base != "Number" && base != "Binary") || type.size() > max_name_bytes ||
      !is_message_text(type)) {
    return error(code,
                 "The type of message (user) attribute '{}' is invalid. You must use only the following supported "
                 "type prefixes: Binary, Number, String, and at most {} bytes.",
                 name, max_name_bytes);
  }
  if (value.empty()) {
    return error(code, "Message (user) attribute '{}' must contain a non-empty value of type '{}'.", name, base);
  }
  if (base == "String" && !is_message_text(value)) {
    return error(code, "Message (user) attribute '{}' contains characters that are not allowed.", name);
  }
  if (base == "Number" && !is_number(value)) {
    return error(code, "Can't cast the value of message (user) attribute '{}' to a number.", name);
  }
  return {};
}

}  // namespace

std::size_t size_of(const MessageAttributes& attributes) {
  std::size_t size = 0;
  for (const auto& [name, type, value] : attributes) size += name.size() + type.size() + value.size();
  return size;
}

std::string md5_of(const MessageAttributes& attributes) {
  std::vector<const MessageAttribute*> sorted;
  sorted.reserve(attributes.size());
  for (const auto& attribute : attributes) sorted.push_back(&attribute);
  std::ranges::sort(sorted, {}, &MessageAttribute::name);
  std::string encoded;
  encoded.reserve(size_of(attributes) + 13 * attributes.size());
  for (const auto* attribute : sorted) {
    append_sized(encoded, attribute->name);
    append_sized(encoded, attribute->type);
    encoded.push_back(attribute->is_binary() ? 2 : 1);
    append_sized(encoded, attribute->value);
  }
  return to_hex(md5(encoded).view());
}

Result<> validate(const MessageAttributes& attributes) {
  if (attributes.size() > max_message_attributes) {
    return error(Code::invalid_parameter_value, "Number of message attributes [{}] exceeds the allowed maximum [{}].",
                 attributes.size(), max_message_attributes);
  }
  for (const auto& attribute : attributes) {
    NIXIE_TRY(validate_name(attribute.name));
    NIXIE_TRY(validate_value(attribute));
    if (std::ranges::count(attributes, attribute.name, &MessageAttribute::name) > 1) {
      return error(Code::invalid_parameter_value, "Message (user) attribute name '{}' already exists.", attribute.name);
    }
  }
  return {};
}

void trim_numbers(MessageAttributes& attributes) {
  for (auto& [name, type, value] : attributes) {
    if (!type.starts_with("Number") || value.find_first_of("eE") != std::string::npos) continue;
    const std::size_t first = value.starts_with('-') || value.starts_with('+') ? 1 : 0;
    if (value.contains('.')) {
      value.erase(value.find_last_not_of('0') + 1);
      if (value.ends_with('.')) value.replace(value.size() - 1, 1, value.size() == first + 1 ? "0" : "");
    }
    const std::size_t units = std::min(value.find('.'), value.size());
    if (units > first) value.erase(first, std::min(value.find_first_not_of('0', first), units - 1) - first);
  }
}

bool is_message_text(std::string_view text) {
  // Without a branch, so that the compiler can use vector instructions.
  unsigned char forbidden = 0;
  for (const unsigned char c : text) forbidden |= (c < 0x20) & (c != '\t') & (c != '\n') & (c != '\r');
  return forbidden == 0 && is_utf8(text) && !text.contains("\xef\xbf\xbe") && !text.contains("\xef\xbf\xbf");
}

std::string escape_noncharacters(std::string json) {
  if (!json.contains('\xef')) return json;
  boost::replace_all(json, "\xef\xbf\xbe", "\\ufffe");
  boost::replace_all(json, "\xef\xbf\xbf", "\\uffff");
  return json;
}

}  // namespace nixie::aws
