#pragma once

#include "api/front/front.h"
#include "resources/declaration.h"

namespace nixie::resources {

// Creates or updates each resource, after those that it refers to. Every step can be repeated, and can race with its
// twin on another server. Stops at the first refusal, whose line it gives.
[[nodiscard]] Fallible<> take_steps(const api::Front& front, Executor& loop,
                                    const std::vector<Declaration>& declarations);

}  // namespace nixie::resources
