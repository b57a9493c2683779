#include "api/endpoints.h"

namespace nixie::api {

const Endpoint metrics_endpoint{[](const http::Request&) { return false; }, nullptr};

}  // namespace nixie::api
