#include "queue/origins.h"

namespace nixie::queue {

void Origins::add(std::string_view arn) {
  arns_.emplace(arn);
  changes_.put(key_of(RecordType::origin, queue_, 0, arn), new_record());
}

void Origins::clear() {
  for (const std::string& arn : arns_) changes_.erase(key_of(RecordType::origin, queue_, 0, arn));
  arns_.clear();
}

}  // namespace nixie::queue
