#pragma once

#include "redrive/job.h"

namespace nixie::redrive {

// Reads, selects, edits, delivers and settles. Nothing is removed until the sink has confirmed it, and on return the
// source holds nothing.
[[nodiscard]] Outcome run(Job job);

}  // namespace nixie::redrive
