#include "triage/causes/diagnosis.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "base/digest.h"
#include "triage/causes/contrast.h"
#include "triage/causes/cover.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_surveyed = 16384;
constexpr std::size_t max_scopes = 12;
constexpr std::size_t max_findings = 30;
constexpr std::size_t max_contrasts = 4;
constexpr std::size_t tiny = 20;  // too few rows for a cover to stand out from chance

using Rows = std::vector<Row>;

// One row from each of `limit` equal stretches, at no fixed place, which a period in the queue could line up with.
Rows thinned(const Rows& rows, std::size_t limit) {
  if (rows.size() <= limit) return rows;
  Rows chosen;
  for (std::size_t i = 0; i < limit; ++i) {
    const std::size_t start = i * rows.size() / limit;
    chosen.push_back(rows[start + hash64(i, 0) % ((i + 1) * rows.size() / limit - start)]);
  }
  return chosen;
}

// Whether a trait is reported on its looks alone, where no cover was found.
bool speaks_for_itself(const Candidate& candidate, const Survey& survey) {
  const bool in_all = candidate.count == survey.size();
  const bool in_most = candidate.count * 5 >= survey.size() * 4;
  // Optional texts are often null or empty; numbers seldom are.
  const bool lost_number = (survey.fields()[candidate.trait.field].seen & any_number) != 0;
  switch (candidate.oddity) {
    case Oddity::mixed_type:
      return true;
    case Oddity::nonsense:
      return candidate.trait.shapes == 0 || in_most;
    case Oddity::blank:
      return in_all || (lost_number && (in_most || survey.size() <= tiny));
    case Oddity::owner:
      return candidate.count * 5 >= survey.size();
    default:
      return false;
  }
}

class Diagnosis {
 public:
  Diagnosis(const Fields& fields, Row rows) : fields_(fields), all_(rows) {
    std::iota(all_.begin(), all_.end(), 0);
    open_ = all_;
    take_unparsed_bodies();
    const std::vector<Trait> kinds = examine(std::nullopt, true);
    const std::size_t sources = fields_[Field::source].values.size();
    for (std::size_t i = 0; sources > 1 && i < std::min(sources, max_scopes); ++i) {
      examine(Trait{.field = Field::source, .value = static_cast<Code>(Field::first_value + i)}, true);
    }
    for (std::size_t i = 0; i < std::min(kinds.size(), max_scopes); ++i) examine(kinds[i], false);
    complete_half_causes();
    take_contrasts();
    try_partial_cover();
  }

  std::vector<Finding> findings;

 private:
  // Text among JSON needs no statistics, and would seem to exclude every other trait.
  void take_unparsed_bodies() {
    const Shapes seen = fields_[Field::body].seen;
    std::vector<Shapes> wrong = {shapes(Shape::broken_json), shapes(Shape::empty_text)};
    if ((seen & (shapes(Shape::object) | any_array)) != 0) wrong.push_back(shapes(Shape::text));
    if ((seen & shapes(Shape::object)) != 0) {
      wrong.insert(wrong.end(), {any_array, any_number, shapes(Shape::boolean), shapes(Shape::null)});
    }
    for (const Shapes shape : wrong) {
      if ((seen & shape) != 0) take({.trait = {Field::body, shape}});
    }
  }

  // Looks for causes among the open rows within `scope`. Returns the kinds of message that it met.
  std::vector<Trait> examine(const std::optional<Trait>& scope, bool trust_looks) {
    Rows rows = open_;
    if (scope) std::erase_if(rows, [&](Row row) { return !scope->holds(fields_, row); });
    // The strays that other causes leave are few and picked over: anything would seem to stand out among them.
    if (rows.empty() || (scope && rows.size() <= 2 * tiny)) return {};

    const Survey survey(fields_, thinned(rows, max_surveyed), max_surveyed);
    Cover cover = find_cover(survey);
    if (cover.empty() && trust_looks) cover = self_evident(survey);
    if (cover.empty()) return survey.kinds();

    // A second look, with the rows still unexplained in full view, finds causes too small for the first.
    std::vector<Trait> traits;
    for (const Candidate* member : cover) traits.push_back(member->trait);
    const auto explained = std::ranges::stable_partition(rows, [&](Row row) {
      return std::ranges::none_of(traits, [&](const Trait& trait) { return trait.holds(fields_, row); });
    });
    Rows second = thinned(Rows(rows.begin(), explained.begin()), max_surveyed / 2);
    const std::size_t focus = second.size();
    std::optional<Survey> closer;
    if (focus > 0) {
      std::ranges::copy(thinned(Rows(explained.begin(), explained.end()), max_surveyed / 2),
                        std::back_inserter(second));
      closer.emplace(fields_, std::move(second), focus, traits);
      std::ranges::copy(extend_cover(*closer, traits.size()), std::back_inserter(cover));
    }

    take_all(scope, cover);
    return survey.kinds();
  }

  // A message with two faults goes to the one in its own content, and not to its sender.
  void take_all(const std::optional<Trait>& scope, Cover cover) {
    std::ranges::stable_sort(cover, std::greater(), [](const Candidate* member) {
      if (member->oddity == Oddity::frequent || member->oddity == Oddity::owner) return 0;
      return member->is_odd() ? 2 : 1;
    });
    for (const Candidate* member : cover) {
      if (member->trait.field != Field::source) take({scope, member->trait, member->aliases});
    }
  }

  static Cover self_evident(const Survey& survey) {
    Cover cover;
    for (const Candidate& candidate : survey.candidates()) {
      if (!speaks_for_itself(candidate, survey)) continue;
      if (cover.empty() || cover[0]->trait.field == candidate.trait.field) cover.push_back(&candidate);
    }
    return cover;
  }

  // What sets `rest` apart from the other rows, for each of which one of `known` holds.
  [[nodiscard]] std::optional<Finding> contrast(const Rows& rest, std::span<const Finding> known) const {
    // A single cause may be one side of an innocent relation, such as a fee that is null above some amount.
    if (rest.empty() || known.size() < 2) return std::nullopt;
    Rows explained;
    std::ranges::set_difference(all_, rest, std::back_inserter(explained));
    Rows rows = thinned(rest, max_surveyed / 2);
    const std::size_t focus = rows.size();
    std::ranges::copy(thinned(explained, max_surveyed / 2), std::back_inserter(rows));
    return find_contrast(Survey(fields_, std::move(rows), focus), focus, known);
  }

  // Whether `value` is one of the values that a bound or a format takes in.
  [[nodiscard]] bool is_instance(const Trait& value, const Finding& wider) const {
    if (wider.scope || value.shapes != 0 || value.field != wider.trait.field) return false;
    return wider.holds(fields_, *std::ranges::find_if(all_, [&](Row row) { return value.holds(fields_, row); }));
  }

  void take_contrasts() {
    for (std::size_t i = 0; i < max_contrasts; ++i) {
      const std::optional<Finding> found = contrast(open_, findings);
      if (!found) return;
      std::erase_if(findings, [&](const Finding& earlier) { return is_instance(earlier.trait, *found); });
      take(*found);
    }
  }

  [[nodiscard]] Rows left_by(std::span<const Finding> known) const {
    Rows rows = all_;
    for (const Finding& finding : known) std::erase_if(rows, [&](Row row) { return finding.holds(fields_, row); });
    return rows;
  }

  // A cover takes the rarer half of a pair for the whole cause. That half is also found among other causes' rows.
  void complete_half_causes() {
    for (std::size_t i = findings.size(); i-- > 0;) {
      const Finding& half = findings[i];
      if (half.scope || half.trait.shapes != 0) continue;
      std::vector<Finding> others = findings;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      const auto holds = [&](Row row) { return half.holds(fields_, row); };
      const auto is_shared = [&](Row row) {
        return holds(row) && std::ranges::any_of(others, [&](const Finding& one) { return one.holds(fields_, row); });
      };
      if (std::ranges::none_of(thinned(all_, max_surveyed), is_shared)) continue;
      Rows rest = left_by(others);
      const std::optional<Finding> pair = contrast(rest, others);
      if (!pair || !pair->scope || (pair->trait != half.trait && pair->scope != half.trait)) continue;
      const auto paired = std::ranges::count_if(rest, [&](Row row) { return pair->holds(fields_, row); });
      if (3 * paired < 2 * std::ranges::count_if(rest, holds)) continue;
      findings = std::move(others);
      open_ = std::move(rest);
      take(*pair);
    }
  }

  // Where the largest cause is one that only a contrast shows, the others cover too little to be believed without it.
  void try_partial_cover() {
    const auto is_mostly_open = [&] {
      return static_cast<double>(open_.size()) > (1 - min_coverage) * static_cast<double>(all_.size());
    };
    if (!is_mostly_open()) return;
    const Survey survey(fields_, thinned(open_, max_surveyed), max_surveyed);
    const Cover cover = find_cover(survey, 0);
    if (cover.empty()) return;
    const auto before = std::pair(findings, open_);
    take_all(std::nullopt, cover);
    const std::size_t covering = findings.size();
    take_contrasts();
    if (findings.size() == covering || is_mostly_open()) std::tie(findings, open_) = before;
  }

  void take(Finding finding) {
    if (findings.size() == max_findings) return;
    if (std::erase_if(open_, [&](Row row) { return finding.holds(fields_, row); }) > 0) {
      findings.push_back(std::move(finding));
    }
  }

  const Fields& fields_;
  Rows all_;
  Rows open_;  // those of no finding
};

}  // namespace

std::vector<Finding> diagnose(const Fields& fields, Row rows) {
  return Diagnosis(fields, rows).findings;
}

}  // namespace nixie::triage
