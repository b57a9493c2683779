#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "aws/error.h"

namespace nixie::aws {

// A request's gzipped body, inflated. It stops as soon as that is over `max_bytes`.
[[nodiscard]] Result<std::string> gunzip(std::string_view body, std::size_t max_bytes);

}  // namespace nixie::aws
