#include "aws/iso_time.h"

#include <array>
#include <ctime>

#include <fmt/core.h>

#include "base/text.h"

namespace nixie::aws {

std::string iso_time(Timestamp time) {
  return fmt::format("{}.{:03}Z", format_utc(time, "%Y-%m-%dT%H:%M:%S"), epoch_millis(time) % 1000);
}

std::string iso_time_with_offset(Timestamp time) {
  std::string text = iso_time(time);
  return text.replace(text.size() - 1, 1, "+0000");
}

std::optional<Timestamp> parse_iso_time(std::string_view text) {
  if (text.size() > 64 || text.contains('\0')) return std::nullopt;
  const std::string terminated(text);
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  std::int64_t millis = 0;
  if (*rest == '.') {
    for (int place = 100; is_ascii_digit(*++rest); place /= 10) millis += (*rest - '0') * place;
  }
  if (*rest != '\0') rest = strptime(rest, "%z", &fields);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  const std::int64_t offset = fields.tm_gmtoff;
  return from_epoch_millis((timegm(&fields) - offset) * 1000 + millis);
}

}  // namespace nixie::aws
