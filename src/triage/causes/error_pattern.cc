#include "triage/causes/error_pattern.h"

#include <algorithm>

#include "base/text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_label_bytes = 120;

}  // namespace

void MaskedError::assign(std::string_view text) {
  fixed.clear();
  ids.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_ascii_digit(text[at])) continue;
    std::size_t start = at;
    while (start > 0 && is_in_run(text[start - 1])) --start;
    while (at < text.size() && is_in_run(text[at])) ++at;
    if (!ids.empty() && start == copied + 1 && run_joiners.contains(text[copied])) {
      ids.back() = {ids.back().data(), text.data() + at};
    } else {
      fixed.append(text, copied, start - copied) += id_mark;
      ids.push_back(text.substr(start, at - start));
    }
    copied = at;
  }
  fixed.append(text, copied);
}

ErrorPattern::ErrorPattern(const MaskedError& error) : fixed_(error.fixed) {
  for (const std::string_view id : error.ids) ids_.push_back({std::string(id)});
}

ErrorPattern::Form ErrorPattern::form_of(std::string_view id) {
  if (std::ranges::all_of(id, is_ascii_digit)) return Form::digits;
  return std::ranges::all_of(id, is_in_run) ? Form::run : Form::joined_runs;
}

void ErrorPattern::admit(const MaskedError& error) {
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    Id& id = ids_[i];
    if (id.form == Form::constant && id.first == error.ids[i]) continue;
    id.form = std::max(id.form == Form::constant ? form_of(id.first) : id.form, form_of(error.ids[i]));
  }
}

ErrorPattern ErrorPattern::with_any_word(std::size_t word) const {
  ErrorPattern wider = *this;
  const std::string_view replaced = split(fixed_, ' ').at(word);
  const std::size_t start = replaced.data() - fixed_.data();
  wider.fixed_.replace(start, replaced.size(), 1, MaskedError::id_mark);
  wider.ids_.assign(std::ranges::count(wider.fixed_, MaskedError::id_mark), {"", Form::joined_runs});
  wider.ids_[std::ranges::count(fixed_.substr(0, start), MaskedError::id_mark)].form = Form::any_word;
  wider.any_word_ = word;
  return wider;
}

bool ErrorPattern::overlaps(const ErrorPattern& other) const {
  std::vector<std::string_view> mine = split(fixed_, ' ');
  std::vector<std::string_view> theirs = split(other.fixed_, ' ');
  if (mine.size() != theirs.size()) return false;
  mine[any_word_] = theirs[any_word_];
  theirs[other.any_word_] = mine[other.any_word_];
  return mine == theirs;
}

ErrorRegex ErrorPattern::regex() const {
  ErrorRegex regex;
  auto id = ids_.begin();
  for (const std::string_view piece : split(fixed_, MaskedError::id_mark)) {
    regex.pieces.push_back({Form::constant, std::string(piece)});
    if (id == ids_.end()) break;
    regex.pieces.push_back({id->form, id->form == Form::constant ? id->first : ""});
    ++id;
  }
  return regex;
}

std::string ErrorPattern::masked_text() const {
  std::string text;
  for (const auto& [form, constant] : regex().pieces) {
    text += form == Form::constant ? constant : form == Form::any_word ? "*" : "#";
  }
  return text;
}

std::string ErrorPattern::test() const {
  if (std::ranges::all_of(ids_, [](const Id& id) { return id.form == Form::constant; })) {
    return ".error == " + quote(masked_text());
  }
  return "(.error | test(" + quote(regex().source()) + "))";
}

std::string ErrorPattern::label() const {
  const std::string text = masked_text();
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase_if(lines, [](std::string_view line) { return line.find_first_not_of(" \t\r") == std::string_view::npos; });
  if (lines.empty()) return "(blank error)";
  // Python names the exception on the last line of a traceback.
  std::string_view line = lines.front().starts_with("Traceback") ? lines.back() : lines.front();
  if (line.ends_with('\r')) line.remove_suffix(1);
  return abridge(line, max_label_bytes);
}

}  // namespace nixie::triage
