#pragma once

#include <set>
#include <string>
#include <string_view>

#include "queue/records.h"

namespace nixie::queue {

// The ARNs that a queue's dead letters came from, and perhaps some of which no letter is left. They tell what rights
// sending the letters home needs, without reading them.
class Origins {
 public:
  Origins(QueueId queue, Changes& changes) : queue_(queue), changes_(changes) {}

  [[nodiscard]] const std::set<std::string, std::less<>>& all() const { return arns_; }

  void add(std::string_view arn);
  void clear();
  void restore(const Record& record) { arns_.emplace(fields_of(record.key).text); }

 private:
  QueueId queue_;
  Changes& changes_;
  std::set<std::string, std::less<>> arns_;
};

}  // namespace nixie::queue
