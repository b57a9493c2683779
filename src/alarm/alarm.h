#pragma once

#include <string>

#include "alarm/config.h"
#include "queue/config.h"

namespace nixie::alarm {

struct Status {
  State state = State::insufficient_data;
  std::string reason;
  std::string reason_data;  // JSON, or empty
  Timestamp since;
};

struct Alarm : Definition {
  queue::QueueId id{};  // the source of its lanes
  Timestamp configured_at;
  Status status;
  StringMap tags;
  Timestamp held_until;  // a state that was set by hand is not judged before this; not stored

  [[nodiscard]] std::string encode() const;
  [[nodiscard]] static Alarm decode(const Record& record);
};

}  // namespace nixie::alarm
