#include "aws/iso_time.h"

#include <array>
#include <ctime>

#include <fmt/core.h>

#include "base/text.h"

namespace nixie::aws {

std::string iso_time(Timestamp time) {
  const std::time_t seconds = epoch_seconds(time);
  std::tm fields{};
  std::array<char, 32> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &fields));
  return fmt::format("{}.{:03}Z", std::string_view(text.data(), size), epoch_millis(time) % 1000);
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
