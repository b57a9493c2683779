#include "triage/marks.h"

namespace nixie::triage {
namespace {

constexpr std::size_t mark_of(unsigned char c) {
  constexpr std::string_view named = "@/,-.:";
  if (c > 0x7f) return 0;
  if (c <= ' ' || c == 0x7f) return 1;
  if (const std::size_t place = named.find(static_cast<char>(c)); place != std::string_view::npos) return 2 + place;
  if (c >= '0' && c <= '9') return 8;
  if (c >= 'a' && c <= 'z') return 9;
  return c >= 'A' && c <= 'Z' ? 10 : 11;
}

constexpr auto mark_bits = [] {
  std::array<std::uint16_t, 256> bits{};
  for (std::size_t c = 0; c < bits.size(); ++c) bits[c] = 1U << mark_of(static_cast<unsigned char>(c));
  return bits;
}();

}  // namespace

std::uint16_t marks_in(std::string_view text) {
  std::uint16_t marks = 0;
  for (const unsigned char c : text) marks |= mark_bits[c];
  return marks;
}

}  // namespace nixie::triage
