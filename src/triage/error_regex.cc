#include "triage/error_regex.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace nixie::triage {
namespace {

constexpr std::string_view regex_specials = "\\^$.|?*+()[]{}";

// By IdForm. A run can match in one way only, so a text that fails costs jq no backtracking through the ids before.
constexpr std::array<std::string_view, 5> form_sources{
    "", "[0-9]+", "[A-Za-z_-]*[0-9][A-Za-z0-9_-]*",
    "(?:[A-Za-z_-]*[0-9][A-Za-z0-9_-]*(?:[.:,][A-Za-z_-]*[0-9][A-Za-z0-9_-]*)*)", "[^ ]*"};

// Both take the places where a piece may start, in rising order, and give those where it may end.
using Places = std::vector<std::size_t>;

Places after_constant(const Places& starts, std::string_view text, std::string_view constant,
                      std::int64_t& steps_left) {
  Places ends;
  for (const std::size_t start : starts) {
    const std::string_view rest = text.substr(start);
    const auto same = std::ranges::mismatch(constant, rest).in1 - constant.begin();
    steps_left -= 1 + same / 8;
    if (steps_left < 0) break;
    if (same == std::ssize(constant)) ends.push_back(start + constant.size());
  }
  return ends;
}

Places after_id(const Places& starts, std::string_view text, IdForm form, std::int64_t& steps_left) {
  Places ends;
  bool begun = false;     // a match is under way that still lacks a digit
  bool complete = false;  // one could end here
  auto start = starts.begin();
  for (std::size_t at = *start; begun || complete || start != starts.end(); ++at, --steps_left) {
    if (start != starts.end() && *start == at) {
      (form == IdForm::any_word ? complete : begun) = true;
      ++start;
    }
    if (complete) ends.push_back(at);
    if (at == text.size()) break;
    const char c = text[at];
    const bool digit = is_ascii_digit(c);
    const bool goes_on = form == IdForm::any_word ? c != ' ' : digit || (form != IdForm::digits && is_in_run(c));
    const bool joins = complete && form == IdForm::joined_runs && run_joiners.contains(c);
    complete = (complete && goes_on) || (begun && digit);
    begun = (begun && goes_on && !digit) || joins;
  }
  return ends;
}

}  // namespace

bool is_in_run(char c) {
  return is_ascii_alphanumeric(c) || c == '_' || c == '-';
}

std::string ErrorRegex::source() const {
  std::string source = "\\A";
  for (const auto& [form, text] : pieces) {
    source += form_sources.at(std::to_underlying(form));
    for (const char c : text) source.append(regex_specials.contains(c) ? "\\" : "") += c;
  }
  return source + "\\z";
}

std::optional<ErrorRegex> ErrorRegex::parse(std::string_view source) {
  if (!source.starts_with("\\A")) return std::nullopt;
  source.remove_prefix(2);
  ErrorRegex regex;
  while (source != "\\z") {
    const auto* form = std::find_if(form_sources.begin() + 1, form_sources.end(),
                                    [&](std::string_view one) { return source.starts_with(one); });
    if (form != form_sources.end()) {
      regex.pieces.push_back({static_cast<IdForm>(form - form_sources.begin())});
      source.remove_prefix(form->size());
      continue;
    }
    const bool escaped = source.starts_with('\\');
    source.remove_prefix(escaped ? 1 : 0);
    if (source.empty() || regex_specials.contains(source.front()) != escaped) return std::nullopt;
    if (regex.pieces.empty() || regex.pieces.back().form != IdForm::constant) regex.pieces.emplace_back();
    regex.pieces.back().text += source.front();
    source.remove_prefix(1);
  }
  return regex;
}

bool ErrorRegex::matches(std::string_view text, std::int64_t& steps_left) const {
  Places places{0};
  for (const auto& [form, constant] : pieces) {
    places = form == IdForm::constant ? after_constant(places, text, constant, steps_left)
                                      : after_id(places, text, form, steps_left);
    if (places.empty() || steps_left < 0) return false;
  }
  return places.back() == text.size();
}

}  // namespace nixie::triage
