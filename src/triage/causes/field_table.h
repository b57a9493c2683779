#pragma once

#include <cstddef>
#include <memory>

#include "triage/causes/field.h"
#include "triage/opened_letter.h"

namespace nixie::triage {

// Reduces each message to a row of small codes, one for each field, from which a trait can later be counted exactly.
class FieldTable {
 public:
  FieldTable();
  ~FieldTable();

  // Returns whether the row has a shape, value or form that few rows before it had, which makes it worth a sample.
  bool add(const OpenedLetter& opened);

  [[nodiscard]] const Fields& fields() const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace nixie::triage
