#include "triage/causes/cover.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace nixie::triage {
namespace {

constexpr std::size_t max_traits = 12;
constexpr std::size_t max_plain_in_family = 2;
constexpr std::size_t max_seeds = 40;
constexpr double min_evidence = 3;  // in nats, after the price of choosing the traits
constexpr double impossible = -std::numeric_limits<double>::infinity();

double log_term(double count, double probability) {
  return count > 0 ? count * std::log(probability) : 0;
}

// Two accounts of how often families of traits meet. In the first they are independent. In the second they are
// independent in the traffic at large, of which the queue holds the messages that have at least one, and some strays.
struct Fit {
  double gain = impossible;    // the log-likelihood of the second over the first
  double failing_share = 1;    // of the traffic at large, in the second
  double expected_strays = 0;  // in the first
};

Fit fit(const std::vector<double>& counts, double covered, double total) {
  Fit result{.expected_strays = total};
  double independent = 0;
  for (const double count : counts) {
    result.expected_strays *= 1 - count / total;
    independent += log_term(count, count / total) + log_term(total - count, 1 - count / total);
  }
  if (counts.size() < 2) result.gain = 0;
  if (counts.size() < 2 || total - covered >= result.expected_strays) return result;

  double low = 0;
  for (int step = 0; step < 24; ++step) {
    const double share = (low + result.failing_share) / 2;
    double healthy = 1;
    for (const double count : counts) healthy *= 1 - share * count / covered;
    (1 - healthy > share ? low : result.failing_share) = share;
  }
  double selected =
      log_term(covered, covered / total / result.failing_share) + log_term(total - covered, 1 - covered / total);
  for (const double count : counts) {
    const double rate = result.failing_share * count / covered;
    selected += log_term(count, rate) + log_term(covered - count, 1 - rate);
  }
  result.gain = selected - independent;
  return result;
}

// A cover in the making, ready to say what one more trait would do to it.
class Draft {
 public:
  Draft(const Survey& survey, const Cover& members) : survey_(survey), members_(members), covered_(survey.size()) {
    const auto odd = std::ranges::count_if(survey.candidates(), &Candidate::is_odd);
    odd_price_ = std::log(static_cast<double>(odd) + 1);
    plain_price_ = std::log(static_cast<double>(survey.candidates().size()) + 1);
    for (const Candidate* member : members) {
      auto family = std::ranges::find(families_, member->family, &Family::id);
      if (family == families_.end()) family = families_.insert(family, {member->family, RowSet(survey.size())});
      family->rows |= member->rows;
      family->plain += member->is_odd() ? 0 : 1;
      covered_ |= member->rows;
      price_ += price_of(*member);
    }
    for (const Family& family : families_) counts_.push_back(static_cast<double>(family.rows.count()));
    covered_count_ = static_cast<double>(covered_.count());
    fit_ = fit(counts_, covered_count_, total());
  }

  [[nodiscard]] double evidence() const { return fit_.gain - price_; }

  [[nodiscard]] double evidence_with(const Candidate& extra) const {
    const std::size_t fresh = extra.count - extra.rows.count_shared(covered_);
    // A cause is mostly found where no other is, and a plain value needs more than one message to stand for it.
    if (fresh < (extra.is_odd() ? 1 : 2) || extra.count == survey_.size()) return impossible;
    std::vector<double> counts = counts_;
    const auto family = std::ranges::find(families_, extra.family, &Family::id);
    if (family == families_.end()) {
      counts.push_back(static_cast<double>(extra.count));
    } else {
      if (!extra.is_odd() && family->plain == max_plain_in_family) return impossible;
      counts[family - families_.begin()] += static_cast<double>(extra.count - extra.rows.count_shared(family->rows));
    }
    if (counts.size() < 2) return impossible;
    return fit(counts, covered_count_ + static_cast<double>(fresh), total()).gain - price_ - price_of(extra);
  }

  // The candidate that gives the most evidence, if that is more than `to_beat`.
  [[nodiscard]] std::pair<const Candidate*, double> best_addition(double to_beat) const {
    std::pair<const Candidate*, double> best(nullptr, to_beat);
    for (const Candidate& candidate : survey_.candidates()) {
      if (const double with = evidence_with(candidate); with > best.second + 1e-3) best = {&candidate, with};
    }
    return best;
  }

  // Fields can also be related for innocent reasons, as a tenant is to its region. Such a relation leaves many strays
  // or has nothing odd in it.
  [[nodiscard]] bool is_credible(double least_coverage) const {
    if (evidence() < min_evidence || coverage() < least_coverage || fit_.failing_share > 0.5) return false;
    const bool complete = total() - covered_count_ <= 0.05 * fit_.expected_strays;
    if (odd_share() == 0) return complete && families_.size() == members_.size();
    return complete ? !lists_a_category() : !has_dependent_member();
  }

  // Orders credible covers. More evidence counts for little here, since a big innocent relation has plenty.
  [[nodiscard]] double merit() const { return std::pow(coverage(), 4) * std::log(evidence()) * (1 + odd_share()); }

 private:
  struct Family {
    FieldId id;
    RowSet rows;
    std::size_t plain = 0;
  };

  [[nodiscard]] double total() const { return static_cast<double>(survey_.size()); }
  [[nodiscard]] double coverage() const { return covered_count_ / total(); }
  [[nodiscard]] double price_of(const Candidate& member) const { return member.is_odd() ? odd_price_ : plain_price_; }
  [[nodiscard]] double odd_share() const {
    return static_cast<double>(std::ranges::count_if(members_, &Candidate::is_odd)) /
           static_cast<double>(members_.size());
  }

  [[nodiscard]] bool has_dependent_member() const {
    for (const Candidate* member : members_) {
      for (const Candidate* other : members_) {
        if (other->family != member->family && survey_.determines(other->trait.field, member->rows)) return true;
      }
    }
    return false;
  }

  // As in: region is "us", or the shop is one of the three that are elsewhere.
  [[nodiscard]] bool lists_a_category() const {
    return std::ranges::any_of(members_, [&](const Candidate* listed) {
      const auto in_list = [&](const Candidate* member) { return member->trait.field == listed->trait.field; };
      return !listed->is_odd() && std::ranges::count_if(members_, in_list) > 1 &&
             std::ranges::all_of(members_, [&](const Candidate* member) {
               return survey_.determines(listed->trait.field, member->rows);
             });
    });
  }

  const Survey& survey_;
  Cover members_;
  std::vector<Family> families_;
  std::vector<double> counts_;  // of each family
  RowSet covered_;
  double covered_count_ = 0;
  double odd_price_ = 0;
  double plain_price_ = 0;
  double price_ = 0;
  Fit fit_;
};

// Adds, drops and swaps traits, other than the first `fixed`, for as long as that gives more evidence.
Cover improve(const Survey& survey, Cover cover, std::size_t fixed) {
  for (std::size_t step = 0; step < 2 * max_traits; ++step) {
    const Draft draft(survey, cover);
    if (const Candidate* extra = draft.best_addition(draft.evidence()).first; extra && cover.size() < max_traits) {
      cover.push_back(extra);
      continue;
    }
    bool changed = false;
    for (std::size_t i = fixed; i < cover.size() && !changed; ++i) {
      Cover others = cover;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      const Draft without(survey, others);
      if (without.evidence() < draft.evidence() || others.size() < 2) {
        const Candidate* better = without.best_addition(draft.evidence()).first;
        if (better == nullptr) continue;
        others.push_back(better);
      }
      cover = std::move(others);
      changed = true;
    }
    if (!changed) break;
  }
  return cover;
}

}  // namespace

Cover find_cover(const Survey& survey, double coverage) {
  struct Seed {
    int odd;
    double evidence;
    Cover pair;
  };
  std::vector<Seed> seeds;
  for (const Candidate& candidate : survey.candidates()) {
    if (candidate.count == survey.size()) continue;
    const auto [partner, evidence] = Draft(survey, {&candidate}).best_addition(impossible);
    if (partner == nullptr) continue;
    const Cover pair = {std::min(&candidate, partner), std::max(&candidate, partner)};
    if (std::ranges::find(seeds, pair, &Seed::pair) != seeds.end()) continue;
    seeds.push_back({evidence > 0 && (candidate.is_odd() || partner->is_odd()) ? 1 : 0, evidence, pair});
  }
  std::ranges::stable_sort(seeds, std::greater(), [](const Seed& seed) { return std::tuple(seed.odd, seed.evidence); });
  seeds.resize(std::min(seeds.size(), max_seeds));

  Cover best;
  double best_merit = 0;
  for (const Seed& seed : seeds) {
    const Cover cover = improve(survey, seed.pair, 0);
    if (const Draft draft(survey, cover); draft.is_credible(coverage) && draft.merit() > best_merit) {
      best = cover;
      best_merit = draft.merit();
    }
  }
  return best;
}

Cover extend_cover(const Survey& survey, std::size_t given) {
  Cover start;
  for (std::size_t i = 0; i < given; ++i) start.push_back(&survey.candidates()[i]);
  const Cover cover = improve(survey, start, given);
  const Draft draft(survey, cover);
  if (!draft.is_credible(min_coverage) || draft.evidence() < Draft(survey, start).evidence() + min_evidence) return {};
  return {cover.begin() + static_cast<std::ptrdiff_t>(given), cover.end()};
}

}  // namespace nixie::triage
