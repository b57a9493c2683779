#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nixie::triage {

using Code = std::uint16_t;
using Row = std::uint32_t;

// A code for each row, zero unless set. Each full block of rows is packed into as few bits as its variety needs, so a
// list whose code seldom changes takes next to no memory.
class CodeList {
 public:
  static constexpr std::size_t code_limit = 4096;

  // Rows must not go backwards. Returns by how many bytes the list grew.
  std::size_t set(Row row, Code code) {
    const std::size_t grown = row / block_rows == blocks_.size() ? 0 : start_block(row / block_rows);
    open_[row % block_rows] = code;
    return grown;
  }

  [[nodiscard]] Code operator[](Row row) const {
    const std::size_t index = row / block_rows;
    if (index >= blocks_.size()) return index == blocks_.size() ? open_[row % block_rows] : 0;
    const Block& block = blocks_[index];
    if (block.width == 0) return block.palette.empty() ? 0 : block.palette[0];
    const std::size_t bit = row % block_rows * block.width;
    return block.palette[block.bits[bit / 64] >> bit % 64 & ((1U << block.width) - 1)];
  }

 private:
  static constexpr std::size_t block_rows = 4096;

  struct Block {
    std::vector<Code> palette;
    std::vector<std::uint64_t> bits;  // indexes into the palette
    unsigned width = 0;               // a power of two, so that no index spans two words
  };

  std::size_t start_block(std::size_t index);

  std::vector<Block> blocks_;
  std::vector<Code> open_ = std::vector<Code>(block_rows);
};

}  // namespace nixie::triage
