#include "triage/causes/payload_groups.h"

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "triage/causes/diagnosis.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_table_bytes = 128 << 20;
constexpr std::size_t all_sampled_rows = 5000;
constexpr std::size_t max_samples = 16384;
constexpr std::size_t sample_period = 512;
constexpr std::size_t max_label_traits = 3;
constexpr std::size_t max_unexplained_sources = 20;

struct Group {
  std::vector<Row> rows;
  std::set<std::size_t> overlapped;  // the findings that took rows for which this group's test also holds
};

// The values that every one of `rows` has.
std::vector<Trait> shared_values(const Fields& fields, const std::vector<Row>& rows) {
  std::vector<Trait> shared;
  for (std::size_t id = Field::group; id < fields.size() && rows.size() > 1; ++id) {
    const Trait trait{.field = static_cast<FieldId>(id), .value = fields[id].codes[rows[0]]};
    if (!fields[id].is_value(trait.value)) continue;
    if (std::ranges::all_of(rows, [&](Row row) { return trait.holds(fields, row); })) shared.push_back(trait);
  }
  return shared;
}

// Sorts the rows into one group for each finding and one for each source's rest, and puts those into words.
class Grouping {
 public:
  Grouping(const Fields& fields, Row rows) : fields_(fields), rows_(rows), findings_(diagnose(fields, rows)) {
    explained.resize(findings_.size());
    for (Row row = 0; row < rows; ++row) place(row);
  }

  std::vector<Group> explained;
  std::map<Code, Group> unexplained;  // by the source's code; zero for those without a group of their own

  [[nodiscard]] Cause describe_finding(std::size_t index) const {
    const Finding& finding = findings_[index];
    Cause cause{.kind = Cause::Kind::payload, .label = finding.trait.label(fields_)};
    if (finding.scope) cause.label += " where " + finding.scope->label(fields_);
    std::vector<Trait> aliases = finding.aliases;
    std::erase_if(aliases, [&](const Trait& alias) {
      return alias.field == Field::source || alias == finding.scope || is_inside(alias.field, finding.trait.field) ||
             !std::ranges::all_of(explained[index].rows, [&](Row row) { return alias.holds(fields_, row); });
    });
    if (!aliases.empty() && explained[index].rows.size() > 2) {
      cause.label += " (also " + list(aliases, max_label_traits - 1) + ")";
    }
    std::vector<std::string> terms = {test_of(finding, cause)};
    finish(cause, std::move(terms), explained[index].overlapped);
    return cause;
  }

  [[nodiscard]] Cause describe_rest(Code source) const {
    const Group& group = unexplained.at(source);
    const std::vector<Trait> shared = shared_values(fields_, group.rows);
    Cause cause{.label = shared.empty() ? "nothing stands out" : "all have " + list(shared, max_label_traits)};
    std::vector<std::string> terms;
    if (source != 0) {
      const Trait from{.field = Field::source, .value = source};
      cause.label = from.label(fields_) + ": " + cause.label;
      terms.push_back(test_of(from, cause));
    } else {
      for (const auto& [code, other] : unexplained) {
        if (code != 0) terms.push_back(".source != " + fields_[Field::source].value(code).literal);
      }
    }
    std::set<std::size_t> all;
    for (std::size_t i = 0; i < findings_.size(); ++i) all.insert(i);
    finish(cause, std::move(terms), all);
    return cause;
  }

 private:
  void place(Row row) {
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i < findings_.size(); ++i) {
      if (!findings_[i].holds(fields_, row)) continue;
      if (first) explained[i].overlapped.insert(*first);
      first = first.value_or(i);
    }
    const Code source = fields_[Field::source].codes[row];
    const bool own_group = source >= Field::first_value && source < Field::first_value + max_unexplained_sources;
    (first ? explained[*first] : unexplained[own_group ? source : 0]).rows.push_back(row);
  }

  [[nodiscard]] bool is_inside(FieldId inner, FieldId outer) const {
    return inner == outer || (inner != Field::document && is_inside(fields_[inner].parent, outer));
  }

  [[nodiscard]] std::string list(const std::vector<Trait>& traits, std::size_t limit) const {
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < std::min(traits.size(), limit); ++i) labels.push_back(traits[i].label(fields_));
    if (traits.size() > limit) labels.emplace_back("…");
    return join(labels, ", ");
  }

  // Both mark `cause` as inexact if the test makes it so.
  std::string test_of(const Trait& trait, Cause& cause) const {
    cause.exact = cause.exact && trait.is_exact(fields_);
    return trait.expression(fields_, rows_);
  }
  std::string test_of(const Finding& finding, Cause& cause) const {
    return (finding.scope ? test_of(*finding.scope, cause) + " and " : "") + test_of(finding.trait, cause);
  }

  void finish(Cause& cause, std::vector<std::string> terms, const std::set<std::size_t>& excluded) const {
    std::vector<std::string> tests;
    tests.reserve(excluded.size());
    for (const std::size_t index : excluded) tests.push_back(test_of(findings_[index], cause));
    if (!tests.empty()) terms.push_back("(" + join(tests, " or ") + " | not)");
    cause.where = join(terms, " and ");
  }

  const Fields& fields_;
  Row rows_;
  std::vector<Finding> findings_;
};

}  // namespace

void PayloadGroups::add(const OpenedLetter& opened, const Facts& facts) {
  if (table_.bytes() + facts_.size() * sizeof(Facts) >= max_table_bytes) {
    if (unread_.count() == 0) unread_sample_ = sample_of(opened);
    return unread_.add(facts);
  }
  const auto row = static_cast<Row>(facts_.size());
  facts_.push_back(facts);
  const bool novel = table_.add(opened);
  if (samples_.size() < max_samples && (novel || row < all_sampled_rows || hash64(row, 0) % sample_period == 0)) {
    samples_.emplace_hint(samples_.end(), row, sample_of(opened));
  }
}

std::vector<Cause> PayloadGroups::causes(const Names& names, bool among_errors) const {
  std::vector<Cause> causes;
  const auto report = [&](Cause cause, const Tally& tally) {
    if (among_errors) cause.where = cause.where.empty() ? ".error == null" : ".error == null and " + cause.where;
    if (cause.where.empty()) cause.where = "true";
    cause.exact = cause.exact && unread_.count() == 0;
    causes.push_back(tally.complete(std::move(cause), names));
  };
  const auto report_rows = [&](Cause cause, const std::vector<Row>& rows) {
    Tally tally;
    for (const Row row : rows) tally.add(facts_[row]);
    const auto sampled = std::ranges::find_if(rows, [&](Row row) { return samples_.contains(row); });
    if (sampled != rows.end()) cause.sample = samples_.at(*sampled);
    report(std::move(cause), tally);
  };

  const Grouping grouping(table_.fields(), static_cast<Row>(facts_.size()));
  for (std::size_t i = 0; i < grouping.explained.size(); ++i) {
    report_rows(grouping.describe_finding(i), grouping.explained[i].rows);
  }
  for (const auto& [source, group] : grouping.unexplained) report_rows(grouping.describe_rest(source), group.rows);
  if (unread_.count() > 0) {
    report({.label = "not examined: past the memory limit", .where = "false", .sample = unread_sample_}, unread_);
  }
  std::ranges::stable_sort(
      causes, [](const Cause& a, const Cause& b) { return a.kind != b.kind ? a.kind < b.kind : a.count > b.count; });
  return causes;
}

}  // namespace nixie::triage
