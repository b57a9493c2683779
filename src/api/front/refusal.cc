#include "api/front/refusal.h"

#include "api/endpoints.h"
#include "api/lambda/routes.h"
#include "api/protocols.h"

namespace nixie::api {

http::Response refusal_of(const http::Request& request, const aws::Error& error) {
  return lambda_endpoint.claims(request) ? lambda::error_response(error) : error_response(request, error);
}

}  // namespace nixie::api
