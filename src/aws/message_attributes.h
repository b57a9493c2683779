#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "aws/error.h"

namespace nixie::aws {

inline constexpr std::size_t max_message_bytes = 1024 * 1024;
inline constexpr std::size_t max_message_attributes = 10;
inline constexpr std::size_t max_batch_entries = 10;

struct MessageAttribute {
  std::string name;
  std::string type;   // String, Number or Binary, with an optional ".suffix"
  std::string value;  // raw bytes if binary

  [[nodiscard]] bool is_binary() const { return type.starts_with("Binary"); }
  bool operator==(const MessageAttribute&) const = default;
};

using MessageAttributes = std::vector<MessageAttribute>;

// What the attributes add to a message's size.
[[nodiscard]] std::size_t size_of(const MessageAttributes& attributes);

// The value of MD5OfMessageAttributes, whatever their order.
[[nodiscard]] std::string md5_of(const MessageAttributes& attributes);

// Applies SQS's rules for a sender's attributes: their number, names, types and values.
[[nodiscard]] Result<> validate(const MessageAttributes& attributes);

// Drops surplus zeroes from the values of valid Number attributes, as SQS does before it stores them.
void trim_numbers(MessageAttributes& attributes);

// Whether `text` is UTF-8 with only the characters that SQS allows in a body or a string attribute.
[[nodiscard]] bool is_message_text(std::string_view text);

// Writes U+FFFE and U+FFFF as JSON escapes. They are all that JSON may hold and a message may not.
[[nodiscard]] std::string escape_noncharacters(std::string json);

}  // namespace nixie::aws
