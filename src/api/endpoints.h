#pragma once

#include "api/call.h"

namespace nixie::api {

// Requests that are known by their path rather than by the name of an action.
struct Endpoint {
  bool (*claims)(const http::Request& request);
  Task<http::Response> (*serve)(Call& call);

  // Whether a link on another site may lead here. Such a request changes nothing, or carries its own proof.
  bool open_to_other_sites = false;
};

extern const Endpoint console_endpoint;
extern const Endpoint lambda_endpoint;
extern const Endpoint metrics_endpoint;
extern const Endpoint sns_links_endpoint;

}  // namespace nixie::api
