#include "aws/encode.h"

#include <fmt/core.h>

#include "base/encoding.h"

namespace nixie::aws {

std::string decimal(double value) {
  std::string text = fmt::format("{}", value);
  return text.contains('.') || text.contains('e') ? text : text + ".0";
}

void Writer::boolean(const Name& name, bool value) {
  literal(name, value ? "true" : "false");
}

void Writer::integer(const Name& name, std::int64_t value) {
  literal(name, std::to_string(value));
}

void Writer::real(const Name& name, double value) {
  literal(name, decimal(value));
}

void Writer::time(const Name& name, Timestamp value) {
  real(name, static_cast<double>(epoch_millis(value)) / 1000);
}

void Writer::blob(const Name& name, std::string_view bytes) {
  text(name, to_base64(bytes));
}

}  // namespace nixie::aws
