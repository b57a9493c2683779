#include "api/endpoints.h"

namespace nixie::api {

const Endpoint lambda_endpoint{[](const http::Request&) { return false; }, nullptr};

}  // namespace nixie::api
