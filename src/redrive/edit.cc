#include "redrive/edit.h"

#include <algorithm>
#include <unordered_map>

#include "base/encoding.h"
#include "base/text.h"
#include "redrive/jq/document.h"
#include "triage/document.h"
#include "triage/envelope.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

std::string decode(std::string_view json) {
  return std::string(jq_string(json).string());
}

// The members or elements of two containers, side by side. A value is empty on the side that lacks it.
struct Pair {
  std::string name;
  std::string_view before;
  std::string_view after;
};

std::vector<Pair> pair_up(std::string_view before, std::string_view after) {
  std::vector<Pair> pairs;
  std::unordered_map<std::string, std::size_t> places;
  for (const auto& [text, side] : {std::pair(before, &Pair::before), std::pair(after, &Pair::after)}) {
    for (std::size_t index = 0; const triage::JsonPart& part : triage::json_parts(text)) {
      const std::string name = part.key.empty() ? std::to_string(index++) : decode(part.key);
      const auto [place, added] = places.emplace(name, pairs.size());
      if (added) pairs.push_back({name});
      pairs[place->second].*side = part.value;
    }
  }
  return pairs;
}

Fallible<std::string> edited_body(const std::string& body, std::string_view json) {
  if (json.empty() || json == "null")
    return failure("it leaves no .body; write an assignment, like .body.mode = \"good\"");
  const auto unwrapped = triage::unwrap(body);
  std::string payload = unwrapped ? unwrapped->payload : body;
  const std::string_view trimmed = triage::trim_json_space(payload);
  // A string is the payload's whole text, unless the payload was itself a JSON string.
  if (json.starts_with('"') && !(trimmed.starts_with('"') && triage::is_json(payload))) {
    return triage::rewrap(body, decode(json));
  }
  return triage::rewrap(body, payload.replace(trimmed.data() - payload.data(), trimmed.size(), json));
}

// An attribute that was there keeps its type.
Fallible<aws::MessageAttributes> edited_attributes(const aws::MessageAttributes& old, std::string_view json) {
  if (!json.starts_with('{')) return failure("it leaves .attributes without an object; {{}} removes them all");
  aws::MessageAttributes attributes;
  for (const triage::JsonPart& part : triage::json_parts(json)) {
    const std::string name = decode(part.key);
    const bool is_string = part.value.starts_with('"');
    if (!is_string && !is_ascii_digit(part.value.back())) {
      return failure("the attribute \"{}\" must be a string or a number", aws::excerpt(name));
    }
    const auto before = std::ranges::find(old, name, &aws::MessageAttribute::name);
    const std::string new_type = is_string ? "String" : "Number";
    aws::MessageAttribute& attribute = attributes.emplace_back(
        name, before != old.end() ? before->type : new_type, is_string ? decode(part.value) : std::string(part.value));
    if (!attribute.is_binary()) continue;
    auto bytes = from_base64(attribute.value);
    if (!bytes) return failure("the binary attribute \"{}\" must be base64", aws::excerpt(name));
    attribute.value = std::move(*bytes);
  }
  return attributes;
}

void add_differences(std::string_view before, std::string_view after, const std::string& path,
                     std::vector<Difference>& found) {
  if (before == after) return;
  const bool objects = before.starts_with('{') && after.starts_with('{');
  if (!objects && !(before.starts_with('[') && after.starts_with('['))) {
    return found.push_back({path, std::string(before), std::string(after)});
  }
  for (const Pair& pair : pair_up(before, after)) {
    const bool is_word = !pair.name.empty() && is_alphanumeric_or(pair.name, "_") && !is_ascii_digit(pair.name.front());
    const std::string index = objects ? client::JsonWriter().string(pair.name).finish() : pair.name;
    add_differences(pair.before, pair.after,
                    is_word ? fmt::format("{}.{}", path, pair.name) : fmt::format("{}[{}]", path, index), found);
  }
}

}  // namespace

Fallible<> apply_edit(Expression& edit, Letter& letter) {
  const std::string before = triage::document_of(view_of(letter));
  auto after = edit.rewrite(before);
  NIXIE_TRY(after);
  if (*after == before) return {};
  if (!after->starts_with('{')) return failure("its result is not the whole message; write an assignment to .body");

  client::Message changed{.body = letter.message.body, .attributes = letter.message.attributes};
  for (const Pair& pair : pair_up(before, *after)) {
    if (pair.before == pair.after) continue;
    if (pair.name == "body") {
      auto body = edited_body(changed.body, pair.after);
      NIXIE_TRY(body);
      changed.body = std::move(*body);
    } else if (pair.name == "attributes") {
      auto attributes = edited_attributes(changed.attributes, pair.after);
      NIXIE_TRY(attributes);
      changed.attributes = std::move(*attributes);
    } else {
      return failure("it changes .{}, but only .body and .attributes can be edited", aws::excerpt(pair.name));
    }
  }
  NIXIE_TRY(check_sendable(changed));
  letter.message.body = std::move(changed.body);
  letter.message.attributes = std::move(changed.attributes);
  letter.message.md5.clear();
  letter.edited = true;
  return {};
}

Fallible<> check_sendable(const client::Message& message) {
  if (message.body.empty()) return failure("the body is empty");
  if (!aws::is_message_text(message.body)) return failure("the body has characters that SQS does not allow");
  if (message.size() > aws::max_message_bytes) return failure("the message is larger than SQS's 1 MiB");
  if (const auto valid = aws::validate(message.attributes); !valid) return failure("{}", valid.error().message);
  return {};
}

std::vector<Difference> differences(std::string_view before, std::string_view after) {
  std::vector<Difference> found;
  add_differences(before, after, "", found);
  return found;
}

}  // namespace nixie::redrive
