#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nixie::triage {

// A set of positions in a survey. Sets that meet must have the same size.
class RowSet {
 public:
  explicit RowSet(std::size_t size) : words_((size + 63) / 64) {}

  void insert(std::size_t position) { words_[position / 64] |= std::uint64_t{1} << position % 64; }
  [[nodiscard]] bool contains(std::size_t position) const { return (words_[position / 64] >> position % 64 & 1) != 0; }

  [[nodiscard]] std::size_t count() const { return count_shared(*this); }
  [[nodiscard]] std::size_t count_shared(const RowSet& other) const {
    std::size_t total = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) total += ones(words_[i] & other.words_[i]);
    return total;
  }

  RowSet& operator|=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  friend RowSet operator&(RowSet set, const RowSet& other) {
    for (std::size_t i = 0; i < set.words_.size(); ++i) set.words_[i] &= other.words_[i];
    return set;
  }
  bool operator==(const RowSet&) const = default;

 private:
  // On plain x86-64, std::popcount is a library call for each word.
  static std::uint64_t ones(std::uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace nixie::triage
