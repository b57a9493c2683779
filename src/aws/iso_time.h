#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace nixie::aws {

// 2027-01-04T01:02:03.456Z
[[nodiscard]] std::string iso_time(Timestamp time);

// 2027-01-04T01:02:03.456+0000, as Lambda and CloudWatch write it in their documents.
[[nodiscard]] std::string iso_time_with_offset(Timestamp time);

// A date and a time, perhaps with a fraction of a second. Without a zone it is in UTC.
[[nodiscard]] std::optional<Timestamp> parse_iso_time(std::string_view text);

}  // namespace nixie::aws
