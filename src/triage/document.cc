#include "triage/document.h"

#include <fmt/format.h>

#include "triage/json_parser.h"
#include "triage/opened_letter.h"
#include "triage/text.h"

namespace nixie::triage {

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

bool is_json(std::string_view payload) {
  return parse_json(payload).has_value();
}

}  // namespace nixie::triage
