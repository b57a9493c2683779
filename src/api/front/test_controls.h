#pragma once

#include "api/call.h"

namespace nixie::api {

// POST /_nixie/reset and POST /_nixie/clock, for users' test suites. Unless `enabled`, it says how to get them.
Task<http::Response> perform_test_control(Call& call, bool enabled);

}  // namespace nixie::api
