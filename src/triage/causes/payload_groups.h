#pragma once

#include <deque>
#include <map>
#include <vector>

#include "triage/causes/field_table.h"
#include "triage/causes/tally.h"

namespace nixie::triage {

// Groups the dead letters that recorded no error by what is in them.
class PayloadGroups {
 public:
  void add(const OpenedLetter& opened, const Facts& facts);

  // `among_errors` says that the queue also holds messages with an error, which the expressions must leave out.
  [[nodiscard]] std::vector<Cause> causes(const Names& names, bool among_errors) const;

 private:
  FieldTable table_;
  std::deque<Facts> facts_;  // of each row
  std::map<Row, Sample> samples_;
  Tally unread_;  // came after the memory limit was reached
  Sample unread_sample_;
};

}  // namespace nixie::triage
