#include "triage/dead_letter.h"

#include "base/encoding.h"
#include "triage/json_parser.h"
#include "triage/opened_letter.h"
#include "triage/text.h"

namespace nixie::triage {

std::string_view OpenedLetter::error() const {
  if (!letter_.error.empty()) return letter_.error;
  for (const aws::MessageAttribute& attribute : letter_.attributes) {
    if (attribute.name == "ErrorMessage" && !attribute.is_binary() && !attribute.value.empty()) return attribute.value;
  }
  return unwrapped_ && unwrapped_->error ? *unwrapped_->error : std::string_view();
}

std::string attribute_text(const aws::MessageAttribute& attribute) {
  return attribute.is_binary() ? to_base64(attribute.value) : as_utf8(attribute.value);
}

std::string_view source_name(std::string_view arn) {
  for (int field = 0; field < 5; ++field) arn.remove_prefix(arn.find(':') + 1);
  constexpr std::string_view function = "function:";
  return arn.starts_with(function) ? arn.substr(0, arn.find(':', function.size())) : arn;
}

std::string document_of(const DeadLetter& letter) {
  const OpenedLetter opened(letter);
  const auto or_null = [](std::string_view text) { return text.empty() ? "null" : quote(text); };
  std::string attributes;
  for (const aws::MessageAttribute& attribute : letter.attributes) {
    attributes +=
        fmt::format("{}{}:{}", attributes.empty() ? "" : ",", quote(attribute.name), quote(attribute_text(attribute)));
  }
  const std::string quoted = is_json(opened.payload()) ? "" : quote(opened.payload());
  return fmt::format(
      R"({{"id":{},"body":{},"attributes":{{{}}},"source":{},"group":{},"receives":{},"sent":{},"error":{}}})",
      quote(letter.id), quoted.empty() ? opened.payload() : quoted, attributes, or_null(letter.source),
      or_null(letter.group), letter.receives, letter.sent ? std::to_string(epoch_millis(*letter.sent)) : "null",
      or_null(opened.error()));
}

std::optional<std::string> error_of(const DeadLetter& letter) {
  const OpenedLetter opened(letter);
  return opened.error().empty() ? std::nullopt : std::optional(as_utf8(opened.error()));
}

bool is_json(std::string_view payload) {
  return parse_json(payload).has_value();
}

}  // namespace nixie::triage
