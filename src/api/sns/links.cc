#include "api/endpoints.h"

namespace nixie::api {

const Endpoint sns_links_endpoint{[](const http::Request&) { return false; }, nullptr};

}  // namespace nixie::api
