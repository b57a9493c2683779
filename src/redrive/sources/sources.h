#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "client/nixie.h"
#include "redrive/source.h"
#include "redrive/sources/dump_reader.h"
#include "redrive/wording.h"

namespace nixie::redrive {

// Receives, holds under a renewed `lease`, and deletes or releases, with SQS's public actions.
[[nodiscard]] std::unique_ptr<Source> sqs_source(client::Sqs& sqs, const client::QueueInfo& queue,
                                                 std::chrono::seconds lease, Notify notify);

// Lists without receiving.
[[nodiscard]] std::unique_ptr<Source> nixie_source(client::Sqs& sqs, const client::QueueInfo& queue,
                                                   client::ListFilter filter);

[[nodiscard]] std::unique_ptr<Source> file_source(DumpReader& reader, std::uint64_t expected);

}  // namespace nixie::redrive
