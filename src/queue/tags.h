#pragma once

#include <string>
#include <vector>

#include "aws/error.h"
#include "queue/config.h"

namespace nixie::queue {

// `config` with some tags set and others removed, and with the policies that its `nixie:` tags then name.
[[nodiscard]] aws::Result<QueueConfig> with_tags(QueueConfig config, const StringMap& set,
                                                 const std::vector<std::string>& removed);

}  // namespace nixie::queue
