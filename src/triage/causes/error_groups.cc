#include "triage/causes/error_groups.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_error_bytes = 8192;
constexpr std::size_t max_groups = 2000;
constexpr std::size_t max_pattern_bytes = 8 << 20;
constexpr std::size_t max_reported = 30;
constexpr std::size_t variants_of_a_name = 8;
constexpr std::size_t min_words = 3;  // with fewer, too little is left of a text once a word is gone
constexpr std::size_t max_words = 40;

// For each word, a hash of the rest of the text.
std::vector<std::uint64_t> hashes_without_each_word(std::string_view text) {
  std::vector<std::uint64_t> hashes;
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() < min_words || words.size() > max_words) return hashes;
  for (const std::string_view word : words) {
    const std::size_t start = word.data() - text.data();
    hashes.push_back(hash64(text.substr(start + word.size()), hash64(text.substr(0, start))));
  }
  return hashes;
}

}  // namespace

void ErrorGroups::add(const OpenedLetter& opened, const Facts& facts) {
  Group* group = nullptr;
  if (opened.error().size() <= max_error_bytes) {
    const std::string text = as_utf8(opened.error());
    current_.assign(text);
    const auto found = by_text_.find(hash64(current_.fixed));
    group = found != by_text_.end() ? found->second : place_new_text(opened);
    if (group != nullptr && group->merged_into != nullptr) group = group->merged_into;
    if (group != nullptr && group->merge_order == 0) group->pattern.admit(current_);
  } else {
    saw_oversized_ = true;
  }
  if (group == nullptr && overflow_.count() == 0) overflow_sample_ = sample_of(opened);
  (group != nullptr ? group->tally : overflow_).add(facts);
}

// Null if there is no room.
ErrorGroups::Group* ErrorGroups::place_new_text(const OpenedLetter& opened) {
  const std::vector<std::uint64_t> hashes = hashes_without_each_word(current_.fixed);
  Group* group = nullptr;
  for (const std::uint64_t hash : hashes) {
    const auto found = by_other_words_.find(hash);
    if (found == by_other_words_.end() || found->second.merged == nullptr) continue;
    Group* merged = found->second.merged;
    if (group == nullptr || merged->merge_order < group->merge_order) group = merged;
  }
  if (group != nullptr || by_text_.size() >= max_groups || bytes_ >= max_pattern_bytes) return group;

  group = &groups_.emplace_back(ErrorPattern(current_), sample_of(opened));
  by_text_.emplace(hash64(current_.fixed), group);
  bytes_ += opened.error().size() + current_.ids.size() * sizeof(std::string);
  for (std::size_t word = 0; word < hashes.size(); ++word) {
    Variants& variants = by_other_words_[hashes[word]];
    variants.members.push_back(group);
    if (variants.members.size() == variants_of_a_name) merge(variants, word);
  }
  return group;
}

void ErrorGroups::merge(Variants& variants, std::size_t word) {
  if (std::ranges::any_of(variants.members, &Group::merged_into)) return;
  const Group& first = *variants.members.front();
  variants.merged = &groups_.emplace_back(first.pattern.with_any_word(word), first.sample, Tally(), groups_.size());
  for (Group* member : variants.members) {
    variants.merged->tally.add(std::exchange(member->tally, {}));
    member->merged_into = variants.merged;
  }
}

// A text that fits two merged groups is counted in the older.
std::string ErrorGroups::test_of(const Group& group) const {
  std::string test = group.pattern.test();
  for (const Group& older : groups_) {
    if (older.merge_order != 0 && older.merge_order < group.merge_order && older.pattern.overlaps(group.pattern)) {
      test += " and (" + older.pattern.test() + " | not)";
    }
  }
  return test;
}

std::vector<Cause> ErrorGroups::causes(const Names& names) const {
  std::vector<const Group*> groups;
  for (const Group& group : groups_) {
    if (group.merged_into == nullptr) groups.push_back(&group);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group* group) { return group->tally.count(); });

  std::vector<Cause> causes;
  std::vector<std::string> tests;
  Tally others = overflow_;
  Cause other{
      .kind = Cause::Kind::error, .label = "other errors", .exact = !saw_oversized_, .sample = overflow_sample_};
  for (const Group* group : groups) {
    if (causes.size() == max_reported) {
      if (others.count() == 0) other.sample = group->sample;
      others.add(group->tally);
      continue;
    }
    tests.push_back(test_of(*group));
    const std::string guard = tests.back().starts_with(".error ==") ? "" : ".error != null and ";
    causes.push_back(group->tally.complete({.kind = Cause::Kind::error,
                                            .label = group->pattern.label(),
                                            .where = guard + tests.back(),
                                            .exact = !saw_oversized_,
                                            .sample = group->sample},
                                           names));
  }
  if (others.count() > 0) {
    other.where = tests.empty() ? ".error != null" : ".error != null and (" + join(tests, " or ") + " | not)";
    causes.push_back(others.complete(std::move(other), names));
  }
  return causes;
}

}  // namespace nixie::triage
