#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "triage/causes/row_set.h"
#include "triage/causes/trait.h"

namespace nixie::triage {

// How much a trait looks like a fault when it is seen alone, least first.
enum class Oddity : std::uint8_t {
  plain,
  mixed_type,  // the field has another type elsewhere; either may be the right one
  frequent,    // a value far more common than its field's others
  owner,       // the one tenant, customer or the like that has nearly all of them
  missing,
  blank,     // null or empty
  nonsense,  // negative, or a text such as "undefined"
};

struct Candidate {
  Trait trait;
  RowSet rows;
  std::size_t count = 0;
  Oddity oddity = Oddity::plain;
  double lead = 0;  // a value's count over that of the commonest other value of its field

  // Traits of one family exclude each other by the nature of the messages, so their doing so says nothing.
  FieldId family = 0;
  std::vector<Trait> aliases;  // hold in the very same rows

  [[nodiscard]] bool is_odd() const { return oddity != Oddity::plain; }
};

// The traits that might be causes among some rows.
class Survey {
 public:
  // Values are chosen for being common in the first `focus` rows. The `given` traits are the first candidates.
  Survey(const Fields& fields, std::vector<Row> rows, std::size_t focus, std::span<const Trait> given = {});

  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Row row(std::size_t position) const { return rows_[position]; }
  [[nodiscard]] RowSet rows_with(const Trait& trait) const;
  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

  // Traits that each pick out one kind of message, inside which there may be causes of its own.
  [[nodiscard]] const std::vector<Trait>& kinds() const { return kinds_; }

  // Whether knowing a row's value of `field` tells if it is one of `rows`.
  [[nodiscard]] bool determines(FieldId field, const RowSet& rows) const;

 private:
  bool propose(const Trait& trait, Oddity oddity);
  void propose_shapes(FieldId id, Shapes seen);
  void propose_values(FieldId id, std::size_t focus);
  void assign_families();
  void drop_repeats(std::size_t given);

  const Fields& fields_;
  std::vector<Row> rows_;
  std::vector<Candidate> candidates_;
  std::vector<Trait> kinds_;
};

}  // namespace nixie::triage
