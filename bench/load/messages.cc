#include "messages.h"

#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"

namespace nixie::load {
namespace {

constexpr std::size_t padding_starts = 1 << 20;  // so that neighbours share next to nothing that would compress
constexpr std::string_view opening = R"({"n":)";
constexpr std::string_view tail = "\"}";

std::string head_of(std::uint64_t number) {
  constexpr std::array<std::string_view, 3> modes = {"fast", "safe", "batch"};
  const std::uint64_t noise = hash64(number, 1);
  return fmt::format(R"({}{},"mode":"{}","amount":{},"tenant":"t-{}","note":")", opening, number,
                     Messages::has_bad_mode(number) ? "bad" : modes[noise % modes.size()],
                     number % 3 == 1 ? "null" : std::to_string((noise >> 8) % 10000),
                     number % 3 == 2 ? 99 : (noise >> 32) % 20);
}

void escape_quotes(std::string_view text, std::string& json) {
  for (const char c : text) {
    if (c == '"') json += '\\';
    json += c;
  }
}

}  // namespace

Messages::Messages(std::size_t bytes) : bytes_(bytes), letters_(padding_starts + bytes, ' ') {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (std::size_t i = 0; i < letters_.size(); ++i) letters_[i] = alphabet[hash64(i, 0) % alphabet.size()];
}

std::string_view Messages::padding(std::uint64_t number, std::size_t head_bytes) const {
  return std::string_view(letters_).substr(hash64(number, 2) % padding_starts, bytes_ - head_bytes - tail.size());
}

void Messages::append_escaped(std::uint64_t number, std::string& json) const {
  const std::string head = head_of(number);
  escape_quotes(head, json);
  json += padding(number, head.size());
  escape_quotes(tail, json);
}

void Messages::append_encoded(std::uint64_t number, std::string& form) const {
  const std::string head = head_of(number);
  form.append(percent_encode(head)).append(padding(number, head.size())).append(percent_encode(tail));
}

std::uint64_t Messages::number_of(std::string_view body) const {
  if (body.size() == bytes_) {
    const std::uint64_t number =
        parse_integer(body.substr(opening.size(), body.find(',') - opening.size())).value_or(0);
    const std::string head = head_of(number);
    if (body.starts_with(head) && body.substr(head.size()).starts_with(padding(number, head.size())) &&
        body.ends_with(tail)) {
      return number;
    }
  }
  throw std::runtime_error("received a body that was never sent: " + printable(body.substr(0, 200)));
}

}  // namespace nixie::load
