#include "triage/error_pattern.h"

#include <algorithm>

#include "base/text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_label_bytes = 120;
constexpr std::string_view joiners = ".:,";

bool in_run(char c) {
  return is_ascii_alphanumeric(c) || c == '_' || c == '-';
}

std::string escape_for_regex(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\^$.|?*+()[]{}").contains(c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

void MaskedError::assign(std::string_view text) {
  fixed.clear();
  ids.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_ascii_digit(text[at])) continue;
    std::size_t start = at;
    while (start > 0 && in_run(text[start - 1])) --start;
    while (at < text.size() && in_run(text[at])) ++at;
    if (!ids.empty() && start == copied + 1 && joiners.contains(text[copied])) {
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
  return std::ranges::all_of(id, in_run) ? Form::run : Form::joined_runs;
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

template <class Fixed, class Varying>
std::string ErrorPattern::render(Fixed fixed, Varying varying) const {
  std::string text;
  auto id = ids_.begin();
  for (const std::string_view piece : split(fixed_, MaskedError::id_mark)) {
    text += fixed(piece);
    if (id == ids_.end()) break;
    text += id->form == Form::constant ? std::string(fixed(id->first)) : std::string(varying(id->form));
    ++id;
  }
  return text;
}

std::string ErrorPattern::test() const {
  if (std::ranges::all_of(ids_, [](const Id& id) { return id.form == Form::constant; })) {
    return ".error == " + quote(render(std::identity(), [](Form) { return ""; }));
  }
  // A run can match in one way only, so a text that fails costs no backtracking through the ids before.
  const std::string run = "[A-Za-z_-]*[0-9][A-Za-z0-9_-]*";
  const std::string regex = render(escape_for_regex, [&](Form form) -> std::string {
    if (form == Form::digits) return "[0-9]+";
    if (form == Form::any_word) return "[^ ]*";
    return form == Form::run ? run : "(?:" + run + "(?:[.:,]" + run + ")*)";
  });
  return "(.error | test(" + quote("\\A" + regex + "\\z") + "))";
}

std::string ErrorPattern::label() const {
  const std::string text = render(std::identity(), [](Form form) { return form == Form::any_word ? "*" : "#"; });
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase_if(lines, [](std::string_view line) { return line.find_first_not_of(" \t\r") == std::string_view::npos; });
  if (lines.empty()) return "(blank error)";
  // Python names the exception on the last line of a traceback.
  std::string_view line = lines.front().starts_with("Traceback") ? lines.back() : lines.front();
  if (line.ends_with('\r')) line.remove_suffix(1);
  return abridge(line, max_label_bytes);
}

}  // namespace nixie::triage
