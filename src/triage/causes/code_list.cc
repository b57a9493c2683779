#include "triage/causes/code_list.h"

#include <algorithm>
#include <array>
#include <bit>

namespace nixie::triage {

std::size_t CodeList::start_block(std::size_t index) {
  Block block;
  std::array<Code, code_limit> places{};  // one more than the index into the palette
  for (const Code code : open_) {
    if (places[code] != 0) continue;
    block.palette.push_back(code);
    places[code] = static_cast<Code>(block.palette.size());
  }
  block.palette.shrink_to_fit();
  if (block.palette.size() > 1) {
    block.width = std::bit_ceil(static_cast<unsigned>(std::bit_width(block.palette.size() - 1)));
    block.bits.resize(block_rows * block.width / 64);
    for (std::size_t row = 0, bit = 0; row < block_rows; ++row, bit += block.width) {
      block.bits[bit / 64] |= std::uint64_t{places[open_[row]] - 1U} << bit % 64;
    }
  }
  const std::size_t grown = block.palette.size() * sizeof(Code) + block.bits.size() * sizeof(std::uint64_t) +
                            (index - blocks_.size()) * sizeof(Block);
  blocks_.push_back(std::move(block));
  blocks_.resize(index);
  std::ranges::fill(open_, 0);
  return grown;
}

}  // namespace nixie::triage
