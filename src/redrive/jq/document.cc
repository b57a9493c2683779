#include "redrive/jq/document.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "client/json.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

double nearest_double(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec == std::errc()) return value;
  return std::clamp(std::strtod(std::string(text).c_str(), nullptr), -DBL_MAX, DBL_MAX);
}

bool is_container(std::string_view text) {
  return text.starts_with('{') || text.starts_with('[');
}

const Needs* needs_of(const Needs& object, std::string_view key) {
  if (object.all) return &object;
  const JqValue decoded = key.contains('\\') ? jq_string(key) : JqValue();
  const std::string_view name = key.contains('\\') ? decoded.string() : key.substr(1, key.size() - 2);
  const auto found = std::ranges::find(object.members, name, &Needs::name);
  return found == object.members.end() ? nullptr : &*found;
}

}  // namespace

JqValue jq_string(std::string_view json) {
  // libjq's parser is slow, so it gets only the strings that have escapes.
  const auto size = static_cast<int>(json.size());
  JqValue decoded = json.contains('\\') ? jv_parse_sized(json.data(), size) : jv_invalid();
  return decoded.kind() == JV_KIND_STRING ? std::move(decoded) : jv_string_sized(json.data() + 1, size - 2);
}

JqDocument::JqDocument(std::string_view text, const Needs& needs, std::span<const std::string> literals)
    : text_(text), literals_(literals) {
  for (const std::string& literal : literals) number_of(literal);
  value_ = value_of(text, needs);
  if (separate_stand_ins()) value_ = value_of(text, needs);
}

JqValue JqDocument::value_of(std::string_view text, const Needs& needs) {
  if (text.front() == '"') return jq_string(text);
  if (text == "true" || text == "false") return jv_bool(static_cast<int>(text == "true"));
  if (text == "null") return jv_null();
  if (!is_container(text)) return number_of(text);
  JqValue container = text.front() == '{' ? jv_object() : jv_array();
  for (const triage::JsonPart& part : triage::json_parts(text)) {
    if (part.key.empty()) {
      container = jv_array_append(container.release(), value_of(part.value, needs).release());
    } else if (const Needs* inner = needs_of(needs, part.key)) {
      container =
          jv_object_set(container.release(), jq_string(part.key).release(), value_of(part.value, *inner).release());
    }
  }
  return container;
}

JqValue JqDocument::number_of(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  double value = nearest_double(digits);
  if (is_big_integer(digits)) value = stand_ins_.emplace(digits, value).first->second;
  return jv_number(negative ? -value : value);
}

// True if any had to move.
bool JqDocument::separate_stand_ins() {
  bool moved = false;
  double previous = 0;
  for (auto& [digits, value] : stand_ins_) {
    moved |= value <= previous;
    previous = value = std::max(value, std::nextafter(previous, HUGE_VAL));
  }
  return moved;
}

const JqValue& JqDocument::stand_ins() {
  if (table_.kind() != JV_KIND_INVALID) return table_;
  JqValue table = stand_ins_.empty() ? jv_null() : jv_object();
  for (const auto& [digits, value] : stand_ins_) {
    table = jv_object_set(table.release(), jv_dump_string(jv_number(value), 0),
                          jv_string_sized(digits.data(), static_cast<int>(digits.size())));
  }
  JqValue values = jv_array();
  for (const std::string& literal : literals_) {
    values = jv_array_append(values.release(), jv_number(stand_ins_.at(literal)));
  }
  table_ = jv_object_set(jv_object(), jv_string("digits"), table.release());
  return table_ = jv_object_set(table_.release(), jv_string("literals"), values.release());
}

// Walks the edited value beside the original and its text.
class JqWriter {
 public:
  explicit JqWriter(const JqDocument& document) : document_(document) {
    for (const auto& [digits, value] : document.stand_ins_) digits_.emplace(value, digits);
  }

  // `name` is the nearest member name above. `text` is empty if the original has nothing in this place.
  Fallible<> write(const JqValue& value, const JqValue& original, std::string_view text, std::string_view name,
                   int depth) {
    if (depth > JqDocument::max_depth) return failure("the result is nested more than {} deep", JqDocument::max_depth);
    if (!text.empty() && jv_equal(value.copy(), original.copy()) != 0) {
      out += text;
      return {};
    }
    if (value.kind() != JV_KIND_OBJECT && value.kind() != JV_KIND_ARRAY) return write_scalar(value, name);
    const bool alike = !text.empty() && value.kind() == original.kind();
    const std::vector<triage::JsonPart> parts = alike ? triage::json_parts(text) : std::vector<triage::JsonPart>();
    const bool is_object = value.kind() == JV_KIND_OBJECT;
    out += is_object ? '{' : '[';
    NIXIE_TRY(is_object ? write_members(value, original, parts, depth)
                        : write_elements(value, original, parts, name, depth));
    if (!parts.empty()) out.append(parts.back().value.end(), text.end() - 1);
    out += is_object ? '}' : ']';
    return {};
  }

  std::string out;

 private:
  Fallible<> write_members(const JqValue& object, const JqValue& original, const std::vector<triage::JsonPart>& parts,
                           int depth) {
    std::unordered_map<std::string, triage::JsonPart> by_name;
    for (const triage::JsonPart& part : parts) by_name[std::string(jq_string(part.key).string())] = part;
    const jv members = object.borrow();
    const char* separator = "";
    for (int at = jv_object_iter(members); jv_object_iter_valid(members, at) != 0;
         at = jv_object_iter_next(members, at)) {
      const JqValue key = jv_object_iter_key(members, at);
      const triage::JsonPart part = by_name[std::string(key.string())];
      out.append(std::exchange(separator, ",")).append(part.lead);
      if (part.key.empty()) {
        client::append_json_string(out, key.string());
        out += ':';
      }
      const JqValue before = part.key.empty() ? jv_invalid() : jv_object_get(original.copy(), key.copy());
      NIXIE_TRY(write(jv_object_iter_value(members, at), before, part.value, key.string(), depth + 1));
    }
    return {};
  }

  Fallible<> write_elements(const JqValue& array, const JqValue& original, const std::vector<triage::JsonPart>& parts,
                            std::string_view name, int depth) {
    for (int at = 0, size = jv_array_length(array.copy()); at < size; ++at) {
      const triage::JsonPart part = std::cmp_less(at, parts.size()) ? parts[at] : triage::JsonPart();
      out.append(at == 0 ? "" : ",").append(part.lead);
      const JqValue before = part.value.empty() ? jv_invalid() : jv_array_get(original.copy(), at);
      NIXIE_TRY(write(jv_array_get(array.copy(), at), before, part.value, name, depth + 1));
    }
    return {};
  }

  Fallible<> write_scalar(const JqValue& value, std::string_view name) {
    const bool is_number = value.kind() == JV_KIND_NUMBER;
    if (const auto big = is_number ? digits_.find(std::abs(value.number())) : digits_.end(); big != digits_.end()) {
      out.append(value.number() < 0 ? "-" : "").append(big->second);
      return {};
    }
    if (!std::exchange(collected_, true)) collect_spellings(document_.text_, "");
    const std::string json = value.json();
    auto spelling = spellings_.find({std::string(name), json});
    if (spelling == spellings_.end()) spelling = spellings_.find({"", json});
    if (spelling == spellings_.end() && is_number && std::abs(value.number()) >= first_inexact) {
      return failure("it makes the number {}, which jq may have rounded", json);
    }
    out += spelling == spellings_.end() ? std::string_view(json) : spelling->second;
    return {};
  }

  // A value that only changed its place, as when an earlier element of its array is deleted, keeps its spelling. It is
  // known by its member's name; one with more digits than a double has is known anywhere.
  void collect_spellings(std::string_view text, std::string_view name) {
    if (is_container(text)) {
      for (const triage::JsonPart& part : triage::json_parts(text)) {
        collect_spellings(part.value, part.key.empty() ? name : jq_string(part.key).string());
      }
    } else if (text.front() == '"') {
      if (text.contains('\\')) spellings_.emplace(std::pair(name, jq_string(text).json()), text);
    } else if (text.find_first_of(".eE") != std::string_view::npos && text.back() != 'e') {
      const JqValue number = jv_number(nearest_double(text));
      spellings_.emplace(std::pair(text.size() > 16 ? "" : name, number.json()), text);
    }
  }

  const JqDocument& document_;
  std::map<double, std::string_view> digits_;
  std::map<std::pair<std::string, std::string>, std::string_view> spellings_;  // by name and libjq's spelling
  bool collected_ = false;
};

Fallible<std::string> JqDocument::write(const JqValue& edited) const {
  JqWriter writer(*this);
  NIXIE_TRY(writer.write(edited, value_, text_, "", 0));
  return std::move(writer.out);
}

}  // namespace nixie::redrive
