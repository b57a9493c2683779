#include "triage/causes/trait.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "triage/causes/magnitude.h"
#include "triage/marks.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_label_part_bytes = 48;

struct ShapeWords {
  Shapes shapes;
  std::string_view label;
  std::string_view test;  // of `.`
};

static_assert(max_value_bytes == 128);
constexpr std::array<ShapeWords, 14> shape_words = {{
    {shapes(Shape::absent), "is missing", ""},
    {any_present, "is present", "true"},
    {shapes(Shape::null), "is null", ". == null"},
    {shapes(Shape::boolean), "is a boolean", R"(type == "boolean")"},
    {any_number, "is a number", R"(type == "number")"},
    {shapes(Shape::negative), "is negative", R"(type == "number" and . < 0)"},
    {any_text, "is a string", R"(type == "string")"},
    {shapes(Shape::empty_text), "is empty", R"(. == "")"},
    {shapes(Shape::long_text), "is a long string", R"(type == "string" and utf8bytelength > 128)"},
    {shapes(Shape::object), "is an object", R"(type == "object")"},
    {any_array, "is an array", R"(type == "array")"},
    {shapes(Shape::empty_array), "is an empty array", ". == []"},
    {shapes(Shape::broken_json), "is malformed or double-encoded JSON",
     R"(type == "string" and (startswith("{") or startswith("[")))"},
    {shapes(Shape::text), "is text, not JSON",
     R"(type == "string" and . != "" and (startswith("{") or startswith("[") | not))"},
}};

const ShapeWords& words_for(Shapes set) {
  return *std::ranges::find(shape_words, set, &ShapeWords::shapes);
}

std::string step_of(const Field& field) {
  if (field.step != Field::Step::key) return field.step == Field::Step::first_element ? "[0]" : "[]";
  const bool plain = !field.key.empty() && !is_ascii_digit(field.key[0]) && is_alphanumeric_or(field.key, "_");
  return plain ? "." + field.key : "[" + quote(field.key) + "]";
}

std::string path_of(const Fields& fields, FieldId id) {
  return id == Field::document ? "" : path_of(fields, fields[id].parent) + step_of(fields[id]);
}

// Whether jq can follow the path in every message. It can step into null, but not into a value of another type.
bool always_reachable(const Fields& fields, FieldId id) {
  if (id == Field::document) return true;
  const Field& field = fields[id];
  const Shapes harmless = shapes(Shape::null) | (field.step == Field::Step::key ? shapes(Shape::object) : any_array);
  return (fields[field.parent].seen & ~harmless) == 0 && always_reachable(fields, field.parent);
}

// A filter that gives each value that is really at the path, and nothing where there is none.
std::string values_at(const Fields& fields, FieldId id) {
  const Field& field = fields[id];
  if (field.parent == Field::document) return step_of(field);
  const std::string parent = values_at(fields, field.parent);
  if (field.step == Field::Step::each_element) return parent + " | arrays[]";
  if (field.step == Field::Step::first_element) return parent + " | arrays[:1][]";
  return fmt::format("{0} | objects | select(has({1}))[{1}]", parent, quote(field.key));
}

std::string value_at(const Fields& fields, FieldId id) {
  const std::string path = path_of(fields, id);
  return always_reachable(fields, id) ? path : "(try " + path + " catch null)";
}

using FormTest = Trait::FormTest;

bool passes_form_test(const Trait& trait, Code form) {
  if (trait.form_test == FormTest::at_least) return form >= trait.form;
  if (trait.form_test == FormTest::below) return form < trait.form;
  return ((form >> trait.form & 1) != 0) == (trait.form_test == FormTest::has_mark);
}

// The label, and the test of `.`.
std::pair<std::string, std::string> form_words(const Trait& trait, const Field& field) {
  if (trait.shapes == any_number) {
    const std::string bound =
        fmt::format("{} {}", trait.form_test == FormTest::below ? "<" : ">=", least_of(trait.form));
    return {bound, R"(type == "number" and . )" + bound};
  }
  const Mark& mark = all_marks.at(trait.form);
  const bool has = trait.form_test == FormTest::has_mark;
  const std::string test = fmt::format("test({})", quote(mark.regex));
  return {fmt::format("{} {}", has ? "has" : "lacks", mark.name),
          fmt::format(R"(type == "string" and {}{})",
                      (field.seen & shapes(Shape::long_text)) != 0 ? "utf8bytelength <= 128 and " : "",
                      has ? test : "(" + test + " | not)")};
}

}  // namespace

bool Trait::holds(const Fields& fields, Row row) const {
  const Field& own = fields[field];
  const Code code = own.codes[row];
  if (shapes == 0) return code == value;
  if (form_test != FormTest::none)
    return (own.shapes_of(code) & shapes) != 0 && passes_form_test(*this, own.form_in(row));
  if (code != 0 || !is_missing()) return (own.shapes_of(code) & shapes) != 0;
  const Field& parent = fields[own.parent];
  return (parent.shapes_of(parent.codes[row]) & triage::shapes(Shape::object)) != 0;
}

bool Trait::is_exact(const Fields& fields) const {
  return shapes != 0 || !fields[field].value(value).late;
}

std::string Trait::expression(const Fields& fields, Row rows) const {
  const Field& own = fields[field];
  if (shapes == 0) return value_at(fields, field) + " == " + own.value(value).literal;
  if (form_test != FormTest::none)
    return fmt::format("({} | {})", value_at(fields, field), form_words(*this, own).second);

  const bool by_key = own.step == Field::Step::key && (is_missing() || shapes == any_present);
  const FieldId subject = by_key ? own.parent : field;
  std::string test(words_for(shapes).test);
  if (by_key) {
    const std::string has = fmt::format(fmt::runtime(is_missing() ? "(has({}) | not)" : "has({})"), quote(own.key));
    const Field& parent = fields[own.parent];
    const bool always_object = parent.seen == triage::shapes(Shape::object) && parent.present_rows == rows;
    test = always_object && !parent.repeated ? has : R"(type == "object" and )" + has;
  }
  // A path gives null for a key that is not there, which must not count as a null value.
  const bool takes_null = !by_key && (shapes & triage::shapes(Shape::null)) != 0;
  if (fields[subject].repeated || (takes_null && own.present_rows < rows)) {
    return fmt::format("any({}; {})", values_at(fields, subject), test);
  }
  if (test.starts_with(". == ")) return value_at(fields, subject) + test.substr(1);
  return fmt::format("({} | {})", value_at(fields, subject), test);
}

std::string Trait::label(const Fields& fields) const {
  std::string path = path_of(fields, field).substr(1);
  if (path.starts_with("body.")) path.erase(0, std::string_view("body.").size());
  path = abridge(path, max_label_part_bytes);
  if (form_test != FormTest::none) return fmt::format("{} {}", path, form_words(*this, fields[field]).first);
  if (shapes != 0) return fmt::format("{} {}", path, words_for(shapes).label);
  return fmt::format("{} = {}", path, abridge(fields[field].value(value).literal, max_label_part_bytes));
}

}  // namespace nixie::triage
