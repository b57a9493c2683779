#include "triage/causes/field_table.h"

#include <array>
#include <bit>
#include <bitset>
#include <cmath>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/digest.h"
#include "triage/causes/magnitude.h"
#include "triage/json_parser.h"
#include "triage/marks.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_fields = 512;
constexpr std::size_t max_members = 128;  // so that an object keyed by ids leaves room for other fields
constexpr int max_depth = 10;
constexpr std::size_t max_early_values = 4000;
constexpr std::size_t max_values = CodeList::code_limit - Field::first_value;
constexpr std::size_t max_value_memory = 24 << 20;
constexpr std::uint32_t votes_to_admit = 16;
constexpr FieldId no_field = 0;

using simdjson::dom::element;
using simdjson::dom::element_type;

// What is needed of a field only while rows are read.
struct Progress {
  struct Contender {
    std::uint64_t hash = 0;
    std::uint32_t votes = 0;
  };

  boost::unordered_flat_map<std::uint64_t, Code> codes;  // by the hash of the value
  std::array<Contender, 64> contenders;                  // values that came after the list was full
  std::array<std::uint8_t, 80> sightings{};              // of the lowest codes; saturates
  std::bitset<CodeList::code_limit> forms_seen;
  std::size_t members = 0;
  FieldId first_member = no_field;  // where the last message had them: usually right for the next
  FieldId next_sibling = no_field;
  FieldId first_element = no_field;
  FieldId each_element = no_field;
  std::uint64_t last_object = 0;

  // In the current row.
  Code code = 0;
  Code form = 0;  // unless the code is a value's
  std::uint32_t occurrences = 0;
  std::uint32_t objects = 0;
};

}  // namespace

class FieldTable::Reader {
 public:
  Reader() {
    fields.emplace_back().seen = shapes(Shape::object);
    progress_.emplace_back();
    fields.reserve(max_fields);  // references into both stay valid
    progress_.reserve(max_fields);
    for (const char* key : {"body", "attributes", "source", "group"}) create(Field::document, Field::Step::key, key);
  }

  bool read(const OpenedLetter& opened) {
    repeated_key_ = false;
    read_body(parse_json(opened.payload()), opened.payload());
    if (repeated_key_) {
      forget_row();
      read_body(parse_json_without_repeats(opened.payload()), opened.payload());
    }
    const DeadLetter& letter = opened.letter();
    note(Field::attributes, Shape::object);
    for (const aws::MessageAttribute& attribute : letter.attributes) {
      if (const FieldId id = member(Field::attributes, as_utf8(attribute.name)))
        note_text(id, attribute_text(attribute));
    }
    for (const auto& [id, text] : {std::pair(Field::source, letter.source), std::pair(Field::group, letter.group)}) {
      text.empty() ? note(id, Shape::null) : note_text(id, as_utf8(text));
    }
    return finish_row();
  }

  Fields fields;
  std::size_t code_bytes = 0;
  std::size_t value_bytes = 0;

 private:
  void read_body(const std::optional<element>& root, std::string_view payload) {
    if (root && !root->is_string()) return walk(Field::body, *root, 0);
    const std::string_view text = root ? root->get_string().value_unsafe() : payload;
    if (text.empty()) return note(Field::body, Shape::empty_text);
    note(Field::body, text[0] == '{' || text[0] == '[' ? Shape::broken_json : Shape::text);
  }

  void walk(FieldId id, element value, int depth) {
    switch (value.type()) {
      case element_type::OBJECT:
        return walk_object(id, value.get_object().value_unsafe(), depth + 1);
      case element_type::ARRAY:
        return walk_array(id, value.get_array().value_unsafe(), depth + 1);
      case element_type::STRING:
        return note_text(id, value.get_string().value_unsafe());
      case element_type::INT64:
        return note_scalar(id, value.get_int64().value_unsafe());
      case element_type::UINT64:
        return note_scalar(id, value.get_uint64().value_unsafe());
      case element_type::DOUBLE:
        return note_double(id, value.get_double().value_unsafe());
      case element_type::BOOL:
        return note_value(
            id, Shape::boolean, value.get_bool().value_unsafe() ? 1 : 0,
            [&] { return value.get_bool().value_unsafe() ? "true" : "false"; }, [] { return Code(); });
      case element_type::NULL_VALUE:
        return note(id, Shape::null);
    }
  }

  void walk_object(FieldId id, simdjson::dom::object object, int depth) {
    note(id, Shape::object);
    ++progress_[id].objects;
    if (depth > max_depth) return;
    const std::uint64_t serial = ++objects_read_;
    FieldId* guess = &progress_[id].first_member;
    for (const auto [key, value] : object) {
      const FieldId child = *guess != no_field && fields[*guess].key == key ? *guess : member(id, key);
      if (child == no_field) continue;
      *guess = child;
      guess = &progress_[child].next_sibling;
      if (std::exchange(progress_[child].last_object, serial) == serial) repeated_key_ = true;
      walk(child, value, depth);
    }
  }

  // The values of the first element are kept, and the shapes of all.
  void walk_array(FieldId id, simdjson::dom::array array, int depth) {
    const bool empty = array.begin() == array.end();
    note(id, empty ? Shape::empty_array : Shape::array);
    if (empty || depth > max_depth) return;
    Progress& progress = progress_[id];
    if (!fields[id].repeated) {
      if (progress.first_element == no_field) progress.first_element = create(id, Field::Step::first_element, "");
      if (progress.first_element != no_field) walk(progress.first_element, *array.begin(), depth);
    }
    if (progress.each_element == no_field) progress.each_element = create(id, Field::Step::each_element, "");
    if (progress.each_element == no_field) return;
    for (const element value : array) walk(progress.each_element, value, depth);
  }

  FieldId member(FieldId parent, std::string_view key) {
    const std::uint64_t hash = hash64(key, parent);
    if (const auto found = members_.find(hash); found != members_.end()) return found->second;
    if (key.size() > max_value_bytes || progress_[parent].members == max_members) return no_field;
    const FieldId id = create(parent, Field::Step::key, key);
    if (id == no_field) return id;
    ++progress_[parent].members;
    return members_[hash] = id;
  }

  FieldId create(FieldId parent, Field::Step step, std::string_view key) {
    if (fields.size() == max_fields) return no_field;
    fields.push_back({parent, step, std::string(key), fields[parent].repeated || step == Field::Step::each_element});
    progress_.emplace_back();
    return static_cast<FieldId>(fields.size() - 1);
  }

  void note(FieldId id, Shape shape) {
    note_code(id, fields[id].repeated ? progress_[id].code | shapes(shape) : static_cast<Code>(shape), shape);
  }

  void note_form(FieldId id, Shape shape, Code form) {
    note(id, shape);
    if (!fields[id].repeated) progress_[id].form = form;
  }

  void note_code(FieldId id, Code code, Shape shape) {
    if (progress_[id].occurrences++ == 0) touched_.push_back(id);
    progress_[id].code = code;
    progress_[id].form = 0;
    fields[id].seen |= shapes(shape);
  }

  void note_text(FieldId id, std::string_view text) {
    if (text.empty()) return note(id, Shape::empty_text);
    if (text.size() > max_value_bytes) return note(id, Shape::long_text);
    if (fields[id].repeated) return note(id, Shape::text);
    note_value(id, Shape::text, hash64(text), [&] { return quote(text); }, [&] { return marks_in(text); });
  }

  // jq holds 1.0 and 1 equal, and cannot tell large numbers from their neighbours.
  void note_double(FieldId id, double number) {
    if (std::abs(number) >= 0x1p53)
      return note_form(id, number < 0 ? Shape::negative : Shape::number, magnitude_of(number));
    number == std::trunc(number) ? note_scalar(id, static_cast<std::int64_t>(number)) : note_scalar(id, number);
  }

  template <class Number>
  void note_scalar(FieldId id, Number number) {
    const Shape shape = std::signbit(number) ? Shape::negative : Shape::number;
    const std::uint64_t seed = std::is_integral_v<Number> ? static_cast<std::uint64_t>(shape) : 0;
    note_value(
        id, shape, hash64(std::bit_cast<std::uint64_t>(number), seed), [&] { return fmt::format("{}", number); },
        [&] { return magnitude_of(static_cast<double>(number)); });
  }

  template <class Literal, class Form>
  void note_value(FieldId id, Shape shape, std::uint64_t hash, Literal literal, Form form) {
    Field& field = fields[id];
    Progress& progress = progress_[id];
    if (field.repeated) return note(id, shape);
    if (const auto found = progress.codes.find(hash); found != progress.codes.end()) {
      return note_code(id, found->second, shape);
    }
    const bool late = field.values.size() >= max_early_values || value_bytes >= max_value_memory;
    if (late && !(wins_a_place(progress, hash) && has_late_room(field))) return note_form(id, shape, form());
    const auto code = static_cast<Code>(Field::first_value + field.values.size());
    field.values.push_back({literal(), shape, form(), late});
    progress.codes.emplace(hash, code);
    value_bytes += field.values.back().literal.size() + 2 * sizeof(Field::Value);
    note_code(id, code, shape);
  }

  // A majority vote within each slot finds the values that are common among those without a code.
  static bool wins_a_place(Progress& progress, std::uint64_t hash) {
    Progress::Contender& contender = progress.contenders[hash % progress.contenders.size()];
    if (contender.votes == 0) contender.hash = hash;
    contender.hash == hash ? ++contender.votes : --contender.votes;
    if (contender.votes < votes_to_admit) return false;
    contender.votes = 0;
    return true;
  }

  static bool has_late_room(const Field& field) {
    constexpr std::size_t room = max_values - max_early_values;
    return field.values.size() < room || !field.values[field.values.size() - room].late;
  }

  // Ten steps to a power of ten, so that one field's numbers do not use up the samples.
  static bool has_new_form(const Field& field, Progress& progress) {
    const Code form = field.is_value(progress.code) ? field.value(progress.code).form : progress.form;
    const std::size_t place = (field.shapes_of(progress.code) & any_number) != 0 ? form / 9 : form;
    if (progress.forms_seen[place]) return false;
    progress.forms_seen[place] = true;
    return true;
  }

  bool finish_row() {
    bool novel = false;
    for (const FieldId id : touched_) {
      Field& field = fields[id];
      Progress& progress = progress_[id];
      if (field.repeated && field.step == Field::Step::key && progress.occurrences < progress_[field.parent].objects) {
        progress.code |= shapes(Shape::absent);
      }
      code_bytes += field.codes.set(rows_, progress.code);
      if (progress.form != 0) code_bytes += field.forms.set(rows_, progress.form);
      ++field.present_rows;
      novel |= has_new_form(field, progress);
      if (progress.code < progress.sightings.size() && progress.sightings[progress.code] < 4) {
        ++progress.sightings[progress.code];
        novel = true;
      }
    }
    // A missing field leaves no code to notice.
    if (!std::exchange(row_sizes_[touched_.size()], true)) novel = true;
    ++rows_;
    forget_row();
    return novel;
  }

  void forget_row() {
    for (const FieldId id : touched_) progress_[id].occurrences = progress_[id].objects = progress_[id].code = 0;
    touched_.clear();
  }

  std::vector<Progress> progress_;
  boost::unordered_flat_map<std::uint64_t, FieldId> members_;
  std::vector<FieldId> touched_;
  std::array<bool, max_fields> row_sizes_{};
  Row rows_ = 0;
  std::uint64_t objects_read_ = 0;
  bool repeated_key_ = false;
};

FieldTable::FieldTable() : reader_(std::make_unique<Reader>()) {}
FieldTable::~FieldTable() = default;

bool FieldTable::add(const OpenedLetter& opened) {
  return reader_->read(opened);
}

const Fields& FieldTable::fields() const {
  return reader_->fields;
}

std::size_t FieldTable::bytes() const {
  return reader_->code_bytes + reader_->value_bytes;
}

}  // namespace nixie::triage
