#pragma once

#include <string>

#include "api/front/front.h"

namespace nixie::resources {

// Makes the server hold what the file at `path` declares, through the ordinary actions, and deletes nothing. The file
// is first applied to an empty server in memory, so a mistake in it changes nothing here. Several servers of one
// cluster may apply a file at once.
//
// Blocks, so it must not be called on a loop. The requests are handled on `loop`.
[[nodiscard]] Fallible<> apply(const api::Front& front, Executor& loop, const std::string& path);

}  // namespace nixie::resources
