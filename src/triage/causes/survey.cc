#include "triage/causes/survey.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_candidates = 400;
constexpr std::size_t few_values = 64;    // all values of a field with so few are candidates
constexpr std::size_t top_values = 8;     // of other fields, the commonest
constexpr std::size_t min_repeats = 6;    // a value may come fewer times by coincidence
constexpr std::size_t max_standouts = 3;  // of one field

bool key_mentions(const Field& field, std::initializer_list<std::string_view> words) {
  const std::string key = to_lower(field.key);
  return std::ranges::any_of(words, [&](std::string_view word) { return key.contains(word); });
}

bool names_a_kind(const Field& field) {
  return key_mentions(field, {"type", "kind", "event", "action", "source", "topic", "operation"});
}

bool names_an_owner(const Fields& fields, FieldId id) {
  const Field& field = fields[id];
  const bool bare = equal_ignoring_case(field.key, "id") || equal_ignoring_case(field.key, "name");
  return !names_a_kind(field) &&
         key_mentions(bare ? fields[field.parent] : field,
                      {"tenant", "customer", "account", "merchant", "user", "client", "org", "partner", "device"});
}

bool is_placeholder(std::string_view literal) {
  constexpr std::array<std::string_view, 6> placeholders = {R"("undefined")",       R"("null")",         R"("NaN")",
                                                            R"("[object Object]")", R"("Invalid Date")", R"("<nil>")"};
  return std::ranges::find(placeholders, literal) != placeholders.end();
}

// How many of the largest of `counts`, which descend, stand far above all the rest.
std::size_t count_dominant(const std::vector<std::size_t>& counts, std::size_t rows) {
  for (std::size_t top = 1; top <= max_standouts && top + 3 <= counts.size(); ++top) {
    if (counts[top - 1] >= 6 * counts[top] + 4) return top;
  }
  return counts[0] == rows && rows >= min_repeats ? 1 : 0;
}

}  // namespace

Survey::Survey(const Fields& fields, std::vector<Row> rows, std::size_t focus, std::span<const Trait> given)
    : fields_(fields), rows_(std::move(rows)) {
  for (const Trait& trait : given) {
    RowSet holding = rows_with(trait);
    const std::size_t count = holding.count();
    candidates_.push_back({trait, std::move(holding), count, Oddity::frequent});
  }
  for (std::size_t id = Field::body; id < fields_.size(); ++id) {
    Shapes seen = 0;
    for (const Row row : rows_) seen |= fields_[id].shapes_of(fields_[id].codes[row]);
    if ((seen & any_present) == 0) continue;
    if (fields_[id].parent != Field::document) propose_shapes(static_cast<FieldId>(id), seen);
    if (!fields_[id].values.empty()) propose_values(static_cast<FieldId>(id), focus);
  }
  assign_families();
  drop_repeats(given.size());
}

RowSet Survey::rows_with(const Trait& trait) const {
  RowSet holding(size());
  for (std::size_t i = 0; i < size(); ++i) {
    if (trait.holds(fields_, rows_[i])) holding.insert(i);
  }
  return holding;
}

// False if no row has the trait.
bool Survey::propose(const Trait& trait, Oddity oddity) {
  RowSet holding = rows_with(trait);
  const std::size_t count = holding.count();
  if (count > 0) candidates_.emplace_back(trait, std::move(holding), count, oddity);
  return count > 0;
}

void Survey::propose_shapes(FieldId id, Shapes seen) {
  const Field& field = fields_[id];
  if (field.step == Field::Step::key && (field.repeated || (seen & shapes(Shape::absent)) != 0) &&
      propose({id, shapes(Shape::absent)}, Oddity::missing)) {
    propose({id, any_present}, Oddity::plain);
  }
  for (const auto& [shape, oddity] : {std::pair(Shape::null, Oddity::blank),
                                      {Shape::empty_text, Oddity::blank},
                                      {Shape::empty_array, Oddity::blank},
                                      {Shape::negative, Oddity::nonsense},
                                      {Shape::long_text, Oddity::plain}}) {
    if ((seen & shapes(shape)) != 0) propose({id, shapes(shape)}, oddity);
  }
  std::vector<Shapes> types = {any_number, any_text, any_array, shapes(Shape::boolean), shapes(Shape::object)};
  std::erase_if(types, [&](Shapes type) { return (seen & type) == 0; });
  if (types.size() < 2) return;
  for (const Shapes type : types) propose({id, type}, Oddity::mixed_type);
}

void Survey::propose_values(FieldId id, std::size_t focus) {
  const Field& field = fields_[id];
  std::vector<std::size_t> counts(Field::first_value + field.values.size());
  std::vector<std::size_t> focus_counts(counts.size());
  for (std::size_t i = 0; i < size(); ++i) {
    const Code code = field.codes[rows_[i]];
    ++counts[code];
    if (i < focus) ++focus_counts[code];
  }
  std::vector<Code> codes;
  std::vector<std::size_t> ranked;
  for (std::size_t code = Field::first_value; code < counts.size(); ++code) {
    if (counts[code] == 0) continue;
    codes.push_back(static_cast<Code>(code));
    ranked.push_back(counts[code]);
  }
  if (codes.empty()) return;
  std::ranges::sort(ranked, std::greater());
  std::ranges::stable_sort(codes, std::greater(), [&](Code code) { return focus_counts[code]; });

  const bool owner = names_an_owner(fields_, id);
  const std::size_t dominant = owner ? count_dominant(ranked, size()) : 0;
  const std::size_t usual = ranked[ranked.size() / 2];
  const std::size_t standout =
      std::max(ranked[std::min(max_standouts, ranked.size()) - 1], (owner ? 2 : 4) * usual + 1);
  std::vector<std::optional<std::size_t>> places(counts.size());  // among the candidates
  for (std::size_t rank = 0; rank < codes.size(); ++rank) {
    const Code code = codes[rank];
    const std::size_t count = counts[code];
    Oddity oddity = Oddity::plain;
    if (count >= standout && ranked.size() >= (owner ? 3 : 6)) oddity = Oddity::frequent;
    if (dominant > 0 && count >= ranked[dominant - 1]) oddity = Oddity::owner;
    if (is_placeholder(field.value(code).literal)) {
      oddity = Oddity::nonsense;
    } else if (count < 2 || (codes.size() > few_values && (rank >= top_values || count < min_repeats))) {
      continue;
    }
    const std::size_t rival = count < ranked[0] ? ranked[0] : ranked.size() > 1 ? ranked[1] : count;
    places[code] = candidates_.size();
    candidates_.emplace_back(Trait{.field = id, .value = code}, RowSet(size()), count, oddity,
                             static_cast<double>(count) / static_cast<double>(rival));
  }
  for (std::size_t i = 0; i < size(); ++i) {
    if (const auto place = places[field.codes[rows_[i]]]) candidates_[*place].rows.insert(i);
  }
}

bool Survey::determines(FieldId field, const RowSet& rows) const {
  std::array<std::uint8_t, CodeList::code_limit> sides{};
  std::size_t values = 0;
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const Code code = fields_[field].codes[rows_[i]];
    std::uint8_t& side = sides[code];
    if (fields_[field].is_value(code)) {
      ++values;
      if (side == 0) ++distinct;
    }
    side |= rows.contains(i) ? 1 : 2;
    if (side == 3) return false;
  }
  return distinct <= values / 2;  // an id determines everything
}

// A queue may hold several kinds of message, each with fields of its own. Those fields, and the ones that tell the
// kinds apart, are one family. So is an object that is not always there, with all that is inside it.
void Survey::assign_families() {
  std::vector<const Candidate*> optional;
  std::vector<bool> has_odd_value(fields_.size());
  for (const Candidate& candidate : candidates_) {
    if (candidate.trait.shapes == any_present) optional.push_back(&candidate);
    if (candidate.is_odd() && !candidate.trait.is_missing()) has_odd_value[candidate.trait.field] = true;
  }
  std::vector<bool> of_a_kind(fields_.size());
  std::vector<bool> tells_kinds(fields_.size());
  for (const Candidate* own : optional) {
    const bool has_alternative = std::ranges::any_of(optional, [&](const Candidate* other) {
      return own->count * other->count >= 4 * size() && own->rows.count_shared(other->rows) == 0;
    });
    of_a_kind[own->trait.field] = has_alternative;
    for (FieldId id = Field::source; id < static_cast<FieldId>(fields_.size()); ++id) {
      const Field& field = fields_[id];
      if (id == own->trait.field || field.values.empty() || field.values.size() > few_values) continue;
      if ((names_a_kind(field) || (has_alternative && !has_odd_value[id])) && determines(id, own->rows)) {
        tells_kinds[id] = of_a_kind[own->trait.field] = true;
      }
    }
  }

  std::vector<FieldId> families(fields_.size());
  std::vector<bool> leads_family(fields_.size());  // its members join its family
  for (FieldId id = Field::body; id < static_cast<FieldId>(fields_.size()); ++id) {
    const Field& field = fields_[id];
    families[id] = leads_family[field.parent] ? families[field.parent] : id;
    if (of_a_kind[id] || tells_kinds[id]) families[id] = Field::document;
    const Trait is_object{id, shapes(Shape::object)};
    const bool container = id != Field::body && (field.seen & shapes(Shape::object, Shape::array)) != 0;
    const bool sometimes = container && rows_with({id, shapes(Shape::object, Shape::array)}).count() < size();
    leads_family[id] = sometimes || leads_family[field.parent];
    if (sometimes && !field.repeated && (field.seen & is_object.shapes) != 0) kinds_.push_back(is_object);
  }
  for (Candidate& candidate : candidates_) {
    const Trait& trait = candidate.trait;
    candidate.family = families[trait.field];
    if (of_a_kind[trait.field] && trait.is_missing()) candidate.oddity = Oddity::plain;
    if (tells_kinds[trait.field] && trait.shapes == 0 && trait.field != Field::source) kinds_.push_back(trait);
  }
}

// Of traits that hold in the same rows, the most telling stays and the others become its aliases.
void Survey::drop_repeats(std::size_t given) {
  std::stable_sort(candidates_.begin() + static_cast<std::ptrdiff_t>(given), candidates_.end(),
                   [&](const Candidate& a, const Candidate& b) {
                     const auto rank = [&](const Candidate& c) {
                       const FieldId parent = fields_[c.trait.field].parent;
                       const bool in_body = parent != Field::document && parent != Field::attributes;
                       return std::tuple(c.oddity, in_body, c.lead, c.trait.is_missing());
                     };
                     return rank(a) > rank(b);
                   });
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates_) {
    const auto twin = std::ranges::find_if(
        kept, [&](const Candidate& other) { return other.count == candidate.count && other.rows == candidate.rows; });
    if (twin != kept.end() && kept.size() >= given) {
      if (twin->trait.field != candidate.trait.field) {
        twin->aliases.push_back(candidate.trait);
      } else if (candidate.oddity == Oddity::mixed_type && twin->oddity == Oddity::frequent &&
                 std::cmp_greater_equal(twin - kept.begin(), given)) {
        *twin = std::move(candidate);  // the only string among numbers stands out for its type, not its value
      }
    } else if (kept.size() < max_candidates) {
      kept.push_back(std::move(candidate));
    }
  }
  candidates_ = std::move(kept);
}

}  // namespace nixie::triage
