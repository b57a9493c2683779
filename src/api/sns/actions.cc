#include "api/services.h"

namespace nixie::api::sns {

void add_actions(Actions& /*actions*/) {}

}  // namespace nixie::api::sns
