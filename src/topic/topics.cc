#include "topic/topics.h"

namespace nixie::topic {

Topics::Topics(queue::Catalog& /*catalog*/) {}

}  // namespace nixie::topic
