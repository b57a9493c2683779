#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "client/sqs.h"
#include "redrive/journal.h"
#include "redrive/outcome.h"
#include "redrive/rate_control.h"
#include "redrive/sink.h"
#include "redrive/source.h"
#include "redrive/stage.h"
#include "redrive/wording.h"

namespace nixie::redrive {

// One run of the pipeline, put together.
struct Job {
  Source& source;
  std::vector<Stage> stages;
  Sink& sink;
  RateControl& rate;
  client::Sqs* sqs = nullptr;                // null if nothing uses the network
  Journal* journal = nullptr;                // null if the sink only looks
  bool respects_groups = true;               // false for a look that may show what lies behind a kept letter
  std::optional<client::QueueInfo> watched;  // the queue that redriven letters would come back to
  std::uint64_t limit = UINT64_MAX;
  Instant deadline = Instant::max();
  std::function<bool()> interrupted;
  std::function<Fallible<>(const Letter&, const std::string& text)> on_log;  // for receipts that have one
  std::function<void(const Outcome&)> on_progress;
  Notify notify;
};

}  // namespace nixie::redrive
