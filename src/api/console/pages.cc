#include "api/endpoints.h"

namespace nixie::api {

const Endpoint console_endpoint{[](const http::Request&) { return false; }, nullptr};

}  // namespace nixie::api
