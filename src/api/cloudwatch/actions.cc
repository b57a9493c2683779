#include "api/services.h"

namespace nixie::api::cloudwatch {

void add_actions(Actions& /*actions*/) {}

}  // namespace nixie::api::cloudwatch
