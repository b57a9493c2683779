#include "messages.h"

#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "base/digest.h"
#include "base/text.h"

namespace nixie::load {
namespace {

constexpr std::size_t padding_starts = 1 << 20;  // so that neighbours share next to nothing that would compress
constexpr std::size_t attribute_bytes = 16;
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

std::size_t padding_start(std::uint64_t number) {
  return hash64(number, 2) % padding_starts;
}

}  // namespace

Messages::Messages(const Options& options, Encode encode) : bytes_(options.bytes), encode_(encode) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  constexpr std::string_view special = "\"\"\"\"\\\\\n<";
  std::array<std::string, 128> codes;
  for (std::size_t c = 1; c < codes.size(); ++c) encode(std::string(1, static_cast<char>(c)), codes[c]);
  for (std::size_t i = 0; i < padding_starts + bytes_; ++i) {
    const std::uint64_t noise = hash64(i, 0);
    letters_ += alphabet[noise % alphabet.size()];
    padding_ += options.escapes && (noise >> 8) % 4 == 0 ? special[(noise >> 16) % special.size()] : letters_.back();
    encoded_at_.push_back(encoded_.size());
    encoded_ += codes[static_cast<unsigned char>(padding_.back())];
  }
}

void Messages::append_body(std::uint64_t number, std::string& out) const {
  const std::string head = head_of(number);
  const std::size_t start = padding_start(number);
  const std::size_t end = start + bytes_ - head.size() - tail.size();
  encode_(head, out);
  out.append(encoded_, encoded_at_[start], encoded_at_[end] - encoded_at_[start]);
  encode_(tail, out);
}

std::string Messages::attribute_name(std::size_t index) {
  return "header-" + std::to_string(index);
}

std::string_view Messages::attribute_value(std::uint64_t number, std::size_t index) const {
  return std::string_view(letters_).substr((padding_start(number) + index * attribute_bytes) % padding_starts,
                                           attribute_bytes);
}

std::uint64_t Messages::number_of(std::string_view body) const {
  if (body.size() == bytes_) {
    const std::uint64_t number =
        parse_integer(body.substr(opening.size(), body.find(',') - opening.size())).value_or(0);
    const std::string head = head_of(number);
    const std::string_view padding =
        std::string_view(padding_).substr(padding_start(number), bytes_ - head.size() - tail.size());
    if (body.starts_with(head) && body.substr(head.size()).starts_with(padding) && body.ends_with(tail)) return number;
  }
  throw std::runtime_error("received a body that was never sent: " + printable(body.substr(0, 200)));
}

}  // namespace nixie::load
