#pragma once

#include <string>
#include <vector>

#include "aws/error.h"
#include "queue/config.h"

namespace nixie::queue {

// `tags` with some set and others removed, within the limits that all services have.
[[nodiscard]] aws::Result<StringMap> with_plain_tags(StringMap tags, const StringMap& set,
                                                     const std::vector<std::string>& removed);

// `config` with some tags set and others removed, and with the policies that its `nixie:` tags then name.
[[nodiscard]] aws::Result<QueueConfig> with_tags(QueueConfig config, const StringMap& set,
                                                 const std::vector<std::string>& removed);

}  // namespace nixie::queue
