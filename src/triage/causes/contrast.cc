#include "triage/causes/contrast.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "triage/marks.h"

namespace nixie::triage {
namespace {

constexpr std::size_t min_hits = 10;
constexpr std::size_t min_variety = 5;    // a bound or a format that fewer values have is only a list of them
constexpr double min_contrast = 20;       // in nats; enough for a search among a hundred thousand traits
constexpr double min_support = 4;         // from one known cause
constexpr double min_half_contrast = 10;  // of each half of a pair
constexpr double min_ratio = 5;

struct Rate {
  double hits = 0;
  double total = 0;

  [[nodiscard]] double value() const { return total > 0 ? hits / total : 0; }
  [[nodiscard]] double log_likelihood() const {
    const auto term = [&](double count) { return count > 0 ? count * std::log(count / total) : 0; };
    return term(hits) + term(total - hits);
  }
  Rate operator+(const Rate& other) const { return {hits + other.hits, total + other.total}; }
};

Rate rate_of(const RowSet& holding, const RowSet& among) {
  return {static_cast<double>(holding.count_shared(among)), static_cast<double>(among.count())};
}

// The log-likelihood of two rates over one. Zero unless the first is so many times the second.
double contrast_of(const Rate& high, const Rate& low, double ratio) {
  if (high.value() <= ratio * low.value()) return 0;
  return high.log_likelihood() + low.log_likelihood() - (high + low).log_likelihood();
}

class ContrastSearch {
 public:
  ContrastSearch(const Survey& survey, std::size_t unexplained, std::span<const Finding> known)
      : survey_(survey), fields_(survey.fields()), unexplained_(unexplained), rest_(survey.size()) {
    for (const Finding& finding : known) {
      controls_.push_back({finding.trait.field, RowSet(survey.size())});
      if (!finding.trait.is_exact(fields_)) inexact_.insert(finding.trait.field);
    }
    for (std::size_t i = 0; i < survey.size(); ++i) {
      const auto cause =
          std::ranges::find_if(known, [&](const Finding& one) { return one.holds(fields_, survey.row(i)); });
      (i < unexplained ? rest_ : controls_.at(cause - known.begin()).rows).insert(i);
    }
  }

  std::optional<Finding> best() {
    for (FieldId id = Field::group + 1; id < static_cast<FieldId>(fields_.size()); ++id) {
      if (fields_[id].repeated || fields_[id].values.size() < min_variety || inexact_.contains(id)) continue;
      if ((fields_[id].seen & any_number) != 0) try_bounds(id);
      if ((fields_[id].seen & shapes(Shape::text)) != 0) try_marks(id);
    }
    try_pairs();
    return best_;
  }

 private:
  using FormTest = Trait::FormTest;

  struct Control {
    FieldId field;
    RowSet rows;
  };

  // How many rows have a form.
  struct Sides {
    double rest = 0;
    double controls = 0;

    void operator+=(const Sides& other) { *this = {rest + other.rest, controls + other.controls}; }
  };

  // A cause in one of the very fields that are in question says nothing of their usual values.
  [[nodiscard]] RowSet controls_for(FieldId first, FieldId second) const {
    RowSet rows(survey_.size());
    for (const Control& control : controls_) {
      if (control.field != first && control.field != second) rows |= control.rows;
    }
    return rows;
  }

  [[nodiscard]] std::map<Code, Sides> forms_among(FieldId id, const RowSet& typed) const {
    const RowSet controls = controls_for(id, id);
    std::map<Code, Sides> forms;
    for (std::size_t i = 0; i < survey_.size(); ++i) {
      if (!typed.contains(i) || (i >= unexplained_ && !controls.contains(i))) continue;
      Sides& sides = forms[fields_[id].form_in(survey_.row(i))];
      ++(i < unexplained_ ? sides.rest : sides.controls);
    }
    return forms;
  }

  void try_bounds(FieldId id) {
    const RowSet numbers = survey_.rows_with({id, any_number});
    const std::map<Code, Sides> forms = forms_among(id, numbers);
    Sides all;
    for (const auto& [form, sides] : forms) all += sides;
    std::optional<Trait> bound;
    double most = min_contrast;
    const auto offer = [&](FormTest test, Code form, const Sides& hits) {
      const double contrast = contrast_of({hits.rest, all.rest}, {hits.controls, all.controls}, min_ratio);
      if (contrast <= most) return;
      most = contrast;
      bound = {.field = id, .shapes = any_number, .form_test = test, .form = form};
    };
    Sides below;
    for (auto next = forms.begin(); next != forms.end(); below += (next++)->second) {
      if (next == forms.begin()) continue;
      offer(FormTest::at_least, next->first, {all.rest - below.rest, all.controls - below.controls});
      offer(FormTest::below, next->first, below);
    }
    if (bound && !drifts(*bound)) try_form(*bound, numbers);
  }

  void try_marks(FieldId id) {
    constexpr Shapes short_text = shapes(Shape::text, Shape::empty_text);
    const RowSet texts = survey_.rows_with({id, short_text});
    const std::map<Code, Sides> forms = forms_among(id, texts);
    for (const FormTest test : {FormTest::has_mark, FormTest::lacks_mark}) {
      for (Code mark = 0; mark < static_cast<Code>(all_marks.size()); ++mark) {
        const auto has = [&](const auto& entry) { return (entry.first >> mark & 1) != 0; };
        if (std::ranges::any_of(forms, has) && !std::ranges::all_of(forms, has))
          try_form({.field = id, .shapes = short_text, .form_test = test, .form = mark}, texts);
      }
    }
  }

  void try_form(const Trait& trait, const RowSet& typed) {
    const RowSet holding = survey_.rows_with(trait);
    if (is_varied(trait.field, holding)) judge({.trait = trait}, holding, typed);
  }

  void try_pairs() {
    std::vector<std::pair<const Candidate*, RowSet>> halves;  // with their unexplained rows
    for (const Candidate& candidate : survey_.candidates()) {
      const std::size_t hits = candidate.rows.count_shared(rest_);
      if (hits >= min_hits && candidate.count >= hits + min_hits && candidate.count < survey_.size())
        halves.emplace_back(&candidate, candidate.rows & rest_);
    }
    std::ranges::stable_sort(halves, {}, [](const auto& half) { return half.first->count; });
    const auto rest = static_cast<double>(unexplained_);
    const auto controls = static_cast<double>(survey_.size()) - rest;
    for (auto rarer = halves.begin(); rarer != halves.end(); ++rarer) {
      for (auto other = rarer + 1; other != halves.end(); ++other) {
        const auto hits = static_cast<double>(rarer->second.count_shared(other->second));
        if (hits < min_hits) continue;
        const auto both = static_cast<double>(rarer->first->rows.count_shared(other->first->rows));
        if (contrast_of({hits, rest}, {both - hits, controls}, 1) > min_contrast)
          try_pair(*rarer->first, *other->first);
      }
    }
  }

  // Each half must tell the sides apart among the rows that have the other.
  void try_pair(const Candidate& first, const Candidate& second) {
    const RowSet controls = controls_for(first.trait.field, second.trait.field);
    const auto adds_to = [&](const RowSet& half, const RowSet& given) {
      return contrast_of(rate_of(half, given & rest_), rate_of(half, given & controls), 1.25) >= min_half_contrast;
    };
    if (!adds_to(first.rows, second.rows) || !adds_to(second.rows, first.rows)) return;
    RowSet all = controls;
    all |= rest_;
    judge({second.trait, first.trait}, first.rows & second.rows, all);
  }

  // One tenant's messages may differ from the strays in any way, so a single witness is enough only where next to
  // nothing is left over. No known cause may speak against it.
  void judge(Finding finding, const RowSet& holding, const RowSet& eligible) {
    const FieldId field = finding.trait.field;
    const RowSet controls = controls_for(field, finding.scope ? finding.scope->field : field) & eligible;
    const Rate rest = rate_of(holding, rest_ & eligible);
    const double contrast = contrast_of(rest, rate_of(holding, controls), min_ratio);
    if (rest.hits < min_hits || contrast <= most_) return;
    int witnesses = 0;
    for (const Control& control : controls_) {
      const Rate rate = rate_of(holding, control.rows & controls);
      if (rate.hits >= min_hits && 2 * rate.value() > rest.value()) return;
      if (contrast_of(rest, rate, min_ratio) >= min_support) ++witnesses;
    }
    if (witnesses < (rest.value() < 0.95 ? 2 : 1)) return;
    most_ = contrast;
    best_ = std::move(finding);
  }

  [[nodiscard]] bool is_varied(FieldId id, const RowSet& holding) const {
    std::set<Code> values;
    for (std::size_t i = 0; i < unexplained_ && values.size() < min_variety; ++i) {
      if (!holding.contains(i)) continue;
      const Code code = fields_[id].codes[survey_.row(i)];
      if (!fields_[id].is_value(code)) return true;
      values.insert(code);
    }
    return values.size() == min_variety;
  }

  // A serial number or a time rises along the queue, so a bound on it only says when the messages came. Then rows that
  // are neighbours have far closer values than those half of the queue apart.
  [[nodiscard]] bool drifts(const Trait& bound) const {
    const auto drifts_in = [&](std::size_t from, std::size_t to) {
      std::vector<int> forms;
      for (std::size_t i = from; i < to; ++i) {
        const Row row = survey_.row(i);
        if (Trait{bound.field, any_number}.holds(fields_, row) && bound.holds(fields_, row) == (i < unexplained_))
          forms.push_back(fields_[bound.field].form_in(row));
      }
      int near = 0;
      int far = 0;
      for (std::size_t i = 0, half = forms.size() / 2; i < half; ++i) {
        near += std::abs(forms[i] - forms[i + 1]);
        far += std::abs(forms[i] - forms[i + half]);
      }
      return 2 * near <= far;
    };
    return drifts_in(0, unexplained_) && drifts_in(unexplained_, survey_.size());
  }

  const Survey& survey_;
  const Fields& fields_;
  std::size_t unexplained_;
  RowSet rest_;
  std::vector<Control> controls_;  // for each known cause
  std::set<FieldId> inexact_;      // the first rows of a late value are unexplained, but have no cause of their own
  std::optional<Finding> best_;
  double most_ = min_contrast;
};

}  // namespace

std::optional<Finding> find_contrast(const Survey& survey, std::size_t unexplained, std::span<const Finding> known) {
  return ContrastSearch(survey, unexplained, known).best();
}

}  // namespace nixie::triage
