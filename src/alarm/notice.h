#pragma once

#include <string>

#include "alarm/alarm.h"

// What is said when an alarm has changed from `before` to its present status.
namespace nixie::alarm {

// As an encoded queue::Content, for the topic or function that is `target`.
[[nodiscard]] std::string notice_for(const queue::QueueName& target, const Alarm& alarm, const Status& before);

// As the data of a history item.
[[nodiscard]] std::string change_document(const Alarm& alarm, const Status& before);

}  // namespace nixie::alarm
