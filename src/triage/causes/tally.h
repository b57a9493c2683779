#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "triage/opened_letter.h"
#include "triage/report.h"

namespace nixie::triage {

// What a report says of a message, whatever its cause. Times are `never` if unknown.
struct Facts {
  Timestamp time = never;
  Timestamp expires = never;
  std::uint16_t source = 0;
  std::uint16_t reason = 0;
};

// Numbers the names of sources and reasons. After 250 of them, new names share a number.
class Names {
 public:
  [[nodiscard]] Facts facts_of(const DeadLetter& letter);
  [[nodiscard]] std::vector<Share> shares(const std::vector<std::uint64_t>& counts) const;

 private:
  std::uint16_t number_of(std::string_view name);

  std::map<std::string, std::uint16_t, std::less<>> numbers_ = {{"", 0}};
};

// The sum of the facts of some messages.
class Tally {
 public:
  void add(const Facts& facts);
  void add(const Tally& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }

  // `cause` with its count, times and shares filled in.
  [[nodiscard]] Cause complete(Cause cause, const Names& names) const;

 private:
  std::uint64_t count_ = 0;
  Timestamp first_ = never;
  Timestamp last_ = Timestamp::min();
  Timestamp expires_ = never;
  std::vector<std::uint64_t> sources_;
  std::vector<std::uint64_t> reasons_;
};

[[nodiscard]] Sample sample_of(const OpenedLetter& opened);

}  // namespace nixie::triage
