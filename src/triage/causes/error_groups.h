#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "triage/causes/error_pattern.h"
#include "triage/causes/tally.h"

namespace nixie::triage {

// Groups the dead letters that recorded an error by its text, with ids and numbers masked. When many texts differ in
// the same single word, that word is a name, and their groups become one.
class ErrorGroups {
 public:
  void add(const OpenedLetter& opened, const Facts& facts);
  [[nodiscard]] bool empty() const { return groups_.empty() && overflow_.count() == 0; }

  [[nodiscard]] std::vector<Cause> causes(const Names& names) const;

 private:
  struct Group {
    ErrorPattern pattern;
    Sample sample;
    Tally tally;
    std::size_t merge_order = 0;  // zero unless it was merged from others
    Group* merged_into = nullptr;
  };

  // The texts that are the same but for one word.
  struct Variants {
    std::vector<Group*> members;
    Group* merged = nullptr;
  };

  Group* place_new_text(const OpenedLetter& opened);
  void merge(Variants& variants, std::size_t word);
  [[nodiscard]] std::string test_of(const Group& group) const;

  MaskedError current_;
  std::deque<Group> groups_;
  std::unordered_map<std::uint64_t, Group*> by_text_;
  std::unordered_map<std::uint64_t, Variants> by_other_words_;
  std::size_t bytes_ = 0;
  Tally overflow_;
  Sample overflow_sample_;
  bool saw_oversized_ = false;  // such a text is not read, yet a pattern might fit it
};

}  // namespace nixie::triage
