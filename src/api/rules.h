#pragma once

#include <string_view>

#include "api/call.h"
#include "aws/document.h"

namespace nixie::api {

// Fills in the call's intent from the name of an action and its request. An action that has no rule is refused.
[[nodiscard]] aws::Result<> declare(Call& call, std::string_view service, std::string_view action,
                                    const aws::Node& request);

// The same, for a request that is known by its path. `action` is like "lambda:GetFunction".
void declare(Call& call, std::string action, std::string resource);

}  // namespace nixie::api
