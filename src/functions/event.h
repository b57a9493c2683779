#pragma once

#include <string>
#include <string_view>

#include "functions/function.h"
#include "queue/message.h"

namespace nixie::functions {

// An event that has been handed out to run. Safe to take to another thread.
struct Event {
  queue::Snapshot snapshot;
  std::string request_id;  // the same in every attempt
  std::string qualifier;
  std::string_view payload;  // in the snapshot
  VersionPointer version;    // null if the version or alias has been deleted
};

}  // namespace nixie::functions
