#include "alarm/watch.h"

namespace nixie::alarm {

Watch::Watch(queue::Catalog& /*catalog*/) {}

}  // namespace nixie::alarm
