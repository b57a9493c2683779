#pragma once

#include "queue/outbox.h"

namespace nixie::queue {

// Erases a settled parcel's messages, or makes them visible again if its target does not exist.
void finish_departure(Queue& queue, const Outbox::Parcel& parcel, Timestamp now);

}  // namespace nixie::queue
