#include "filter/condition.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstring>
#include <cwctype>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <boost/locale/encoding_utf.hpp>

#include "aws/error.h"
#include "base/network.h"
#include "base/text.h"

namespace nixie::filter {
namespace {

namespace json = boost::json;

// In a budget's steps.
constexpr std::size_t cost_of_rounding = 24;
constexpr std::size_t cost_of_a_lookup = 16;

// Integers keep all 64 bits. Fractions keep 15 digits, since the parser's last bit depends on how they are spelt.
std::optional<long double> number_of(const json::value& value) {
  if (value.is_int64()) return value.get_int64();
  if (value.is_uint64()) return value.get_uint64();
  if (!value.is_double()) return std::nullopt;
  std::array<char, 32> text{};
  double rounded = value.get_double();
  const char* end = std::to_chars(text.begin(), text.end(), rounded, std::chars_format::scientific, 14).ptr;
  std::from_chars(text.begin(), end, rounded);
  return rounded;
}

std::string fold_case(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr || std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return to_lower(text);
  std::wstring wide = boost::locale::conv::utf_to_utf<wchar_t>(text.begin(), text.end());
  for (wchar_t& c : wide) c = static_cast<wchar_t>(towlower_l(towupper_l(c, unicode), unicode));
  return boost::locale::conv::utf_to_utf<char>(wide);
}

// `test` takes about `steps`, and reads at most `reach` bytes.
Condition on_text(auto test, std::size_t steps, std::size_t reach, bool ignore_case = false) {
  return {[test = std::move(test), steps, reach, ignore_case](const Scalar& scalar) {
    if (!scalar.value().is_string()) return false;
    const std::string_view text = scalar.text(ignore_case);
    return scalar.spend(steps + std::min(reach, text.size()) / 8) && test(text);
  }};
}

Condition among(const json::array& items, bool ignore_case) {
  std::set<long double> numbers;
  std::set<std::string, std::less<>> texts;
  std::vector<json::value> others;
  Budget unused;
  for (const json::value& item : items) {
    if (const Scalar scalar(item, unused); scalar.number()) {
      numbers.insert(*scalar.number());
    } else if (item.is_string()) {
      texts.emplace(scalar.text(ignore_case));
    } else if (std::ranges::count(others, item) == 0) {
      others.push_back(item);
    }
  }
  return {[numbers, texts, others, ignore_case](const Scalar& scalar) {
    if (!scalar.spend(std::bit_width(numbers.size() + texts.size()))) return false;
    if (scalar.number()) return numbers.contains(*scalar.number());
    if (scalar.value().is_string()) return texts.contains(scalar.text(ignore_case));
    return std::ranges::count(others, scalar.value()) > 0;
  }};
}

// The literal runs between a wildcard's stars: the first is a prefix, the last a suffix.
Condition in_order(std::vector<std::string> runs, bool ignore_case) {
  if (ignore_case) std::ranges::transform(runs, runs.begin(), fold_case);
  const std::size_t searches = std::max<std::size_t>(runs.size(), 2) - 2;
  const std::size_t reach = searches > 0 ? SIZE_MAX : runs.front().size() + runs.back().size();
  auto test = [runs = std::move(runs)](std::string_view text) {
    if (runs.size() == 1) return text == runs.front();
    if (!text.starts_with(runs.front())) return false;
    text.remove_prefix(runs.front().size());
    for (std::size_t i = 1; i + 1 < runs.size(); ++i) {
      // Unlike string_view::find, memmem takes linear time.
      const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), runs[i].data(), runs[i].size()));
      if (found == nullptr) return false;
      text.remove_prefix(found - text.data() + runs[i].size());
    }
    return text.ends_with(runs.back());
  };
  return on_text(std::move(test), searches * cost_of_a_lookup, reach, ignore_case);
}

Fallible<Condition> wildcard(std::string_view pattern) {
  std::vector<std::string> runs(1);
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '*') {
      if (runs.size() > 1 && runs.back().empty()) return failure("Consecutive wildcard characters at pos {}", i);
      runs.emplace_back();
      continue;
    }
    if (pattern[i] == '\\') {
      const std::string_view escaped = pattern.substr(i + 1, 1);
      if (escaped != "*" && escaped != "\\") return failure("Invalid escape character at pos {}", i);
      ++i;
    }
    runs.back() += pattern[i];
  }
  return in_order(std::move(runs), false);
}

bool is_text_operator(std::string_view name) {
  return name == "prefix" || name == "suffix" || name == "equals-ignore-case" || name == "wildcard";
}

Fallible<Condition> text_condition(std::string_view name, const json::value& operand) {
  const bool affix = name == "prefix" || name == "suffix";
  const json::object* options = affix ? operand.if_object() : nullptr;
  const json::value* caseless =
      options != nullptr && options->size() == 1 ? options->if_contains("equals-ignore-case") : nullptr;
  const json::string* given = (caseless != nullptr ? *caseless : operand).if_string();
  if (given == nullptr) return failure("{} match pattern must be a string", name);
  const std::string text(*given);
  if (name == "wildcard") return wildcard(text);
  if (name == "prefix") return in_order({text, ""}, caseless != nullptr);
  if (name == "suffix") return in_order({"", text}, caseless != nullptr);
  return in_order({text}, true);
}

Fallible<Condition> anything_but(const json::value& operand) {
  const json::object* inner = operand.if_object();
  if (inner != nullptr && (inner->size() != 1 || !is_text_operator(inner->begin()->key()))) {
    return failure("Unsupported anything-but pattern: use one of prefix, suffix, wildcard and equals-ignore-case");
  }
  const json::value& listed = inner != nullptr ? inner->begin()->value() : operand;
  const json::array items = listed.is_array() ? listed.get_array() : json::array(1, listed);
  std::vector<Condition> excluded;
  for (const json::value& item : items) {
    if (item.is_structured()) return failure("Inside anything-but list, arrays and objects are not supported.");
    if (inner == nullptr) continue;
    auto condition = text_condition(inner->begin()->key(), item);
    NIXIE_TRY(condition);
    excluded.push_back(std::move(*condition));
  }
  if (items.empty()) return failure("Empty arrays are not allowed");
  if (inner == nullptr || inner->contains("equals-ignore-case")) excluded = {among(items, inner != nullptr)};
  const std::size_t passes = excluded.size();
  auto holds = [excluded = std::move(excluded)](const Scalar& scalar) {
    return std::ranges::none_of(excluded, [&](const Condition& condition) { return condition.holds(scalar); });
  };
  return Condition{std::move(holds), passes};
}

struct Comparison {
  bool below = false;
  bool equal = false;
  bool above = false;
  long double bound = 0;

  [[nodiscard]] bool holds(long double number) const {
    return number == bound ? equal : (number < bound ? below : above);
  }
};

Fallible<Comparison> comparison(const json::value& sign, const json::value& operand) {
  constexpr std::array<std::string_view, 5> signs{"=", "<", "<=", ">", ">="};
  const std::string_view name = sign.is_string() ? std::string_view(sign.get_string()) : "";
  if (std::ranges::count(signs, name) == 0) {
    return failure("Unrecognized numeric range operator: {}", aws::excerpt(name));
  }
  const auto bound = number_of(operand);
  if (!bound) return failure("Value of {} must be numeric", name);
  return Comparison{name.starts_with('<'), name.ends_with('='), name.starts_with('>'), *bound};
}

Fallible<Condition> numeric(const json::value& operand) {
  const json::array* terms = operand.if_array();
  if (terms == nullptr || (terms->size() != 2 && terms->size() != 4)) {
    return failure("Value of numeric must be an array of one or two comparisons.");
  }
  const auto first = comparison((*terms)[0], (*terms)[1]);
  NIXIE_TRY(first);
  const auto second = terms->size() == 4 ? comparison((*terms)[2], (*terms)[3]) : first;
  NIXIE_TRY(second);
  if (terms->size() == 4 && (!first->above || !second->below)) {
    return failure("Bad numeric range: give the lower bound, then the upper");
  }
  if (terms->size() == 4 && first->bound >= second->bound) return failure("Bottom must be less than top");
  return Condition{[first = *first, second = *second](const Scalar& scalar) {
    const auto number = scalar.number();
    return number && first.holds(*number) && second.holds(*number);
  }};
}

Fallible<Condition> cidr(const json::value& operand) {
  const auto parts = split(operand.is_string() ? std::string_view(operand.get_string()) : "", '/');
  if (parts.size() != 2) return failure("Malformed CIDR, one '/' required");
  const std::string network = address_bytes(parts[0]);
  if (network.empty()) return failure("Nonstandard IP address: {}", aws::excerpt(parts[0]));
  const std::int64_t bits = parse_integer(parts[1]).value_or(-1);
  if (bits < 0 || bits > std::ssize(network) * 8) return failure("Malformed CIDR, mask bits out of range");
  auto test = [range = Network{network, static_cast<std::size_t>(bits)}](std::string_view text) {
    return range.contains(address_bytes(text));
  };
  return on_text(std::move(test), cost_of_a_lookup, SIZE_MAX);
}

}  // namespace

Scalar::Scalar(const json::value& value, Budget& budget) : value_(value), budget_(budget), number_(number_of(value)) {
  if (value.is_double()) budget_.spend(cost_of_rounding);
}

std::string_view Scalar::text(bool ignore_case) const {
  if (!ignore_case) return value_.get_string();
  if (!folded_) folded_ = budget_.spend(value_.get_string().size()) ? fold_case(value_.get_string()) : "";
  return *folded_;
}

Condition one_of(const json::array& values) {
  return among(values, false);
}

Fallible<Condition> parse_condition(const json::value& item) {
  if (!item.is_object()) return failure("Match value must be String, number, true, false, or null");
  if (item.get_object().size() != 1) return failure("Only one key allowed in match expression");
  const std::string_view name = item.get_object().begin()->key();
  const json::value& operand = item.get_object().begin()->value();
  if (is_text_operator(name)) return text_condition(name, operand);
  if (name == "anything-but") return anything_but(operand);
  if (name == "numeric") return numeric(operand);
  if (name == "cidr") return cidr(operand);
  return failure("Unrecognized match type {}", aws::excerpt(name));
}

}  // namespace nixie::filter
