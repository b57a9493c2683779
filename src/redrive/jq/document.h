#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

extern "C" {
#include <jq.h>
}

#include "base/result.h"
#include "redrive/jq/expression_text.h"

namespace nixie::redrive {

// Owns one of libjq's values. libjq's functions consume their arguments, so they are given copy() or release().
class JqValue {
 public:
  JqValue(jv value = jv_invalid()) : value_(value) {}  // NOLINT(google-explicit-constructor)
  JqValue(JqValue&& other) noexcept : value_(other.release()) {}
  JqValue& operator=(JqValue&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~JqValue() { jv_free(value_); }

  [[nodiscard]] jv copy() const { return jv_copy(value_); }
  [[nodiscard]] jv release() { return std::exchange(value_, jv_invalid()); }
  [[nodiscard]] jv_kind kind() const { return jv_get_kind(value_); }
  [[nodiscard]] double number() const { return jv_number_value(value_); }
  [[nodiscard]] std::string_view string() const {
    return {jv_string_value(value_), static_cast<std::size_t>(jv_string_length_bytes(copy()))};
  }
  [[nodiscard]] jv borrow() const { return value_; }
  [[nodiscard]] std::string json() const { return std::string(JqValue(jv_dump_string(copy(), 0)).string()); }

 private:
  jv value_;
};

// JSON text as libjq's values, and the way back.
//
// libjq has only doubles. Each integer of 2^53 or more, in the text or the expression, gets a stand-in: a nearby double
// of its own, in the same order. So equality and order are exact, and a stand-in is written back as its digits.
class JqDocument {
 public:
  static constexpr int max_depth = 200;

  // `text` is valid JSON within that depth. It and `literals` must outlive the document. Only `needs` is built.
  JqDocument(std::string_view text, const Needs& needs, std::span<const std::string> literals);

  [[nodiscard]] const JqValue& value() const { return value_; }

  // {digits: those of each stand-in by its own text, or null if there is none; literals: their stand-ins}
  [[nodiscard]] const JqValue& stand_ins();

  // `edited` as JSON. What it shares with the document keeps its text, white space included.
  [[nodiscard]] Fallible<std::string> write(const JqValue& edited) const;

 private:
  friend class JqWriter;

  struct ByMagnitude {
    bool operator()(std::string_view a, std::string_view b) const {
      return std::pair(a.size(), a) < std::pair(b.size(), b);
    }
  };

  JqValue value_of(std::string_view text, const Needs& needs);
  JqValue number_of(std::string_view text);
  bool separate_stand_ins();

  std::string_view text_;
  std::span<const std::string> literals_;
  JqValue value_;
  std::map<std::string_view, double, ByMagnitude> stand_ins_;  // by digits, with no sign
  JqValue table_;
};

// A JSON string, with its quotes.
[[nodiscard]] JqValue jq_string(std::string_view json);

}  // namespace nixie::redrive
