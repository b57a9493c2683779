#include "api/front.h"

#include <algorithm>

#include "api/endpoints.h"
#include "api/protocols.h"
#include "api/test_controls.h"
#include "base/log.h"
#include "shard/shard.h"

namespace nixie::api {
namespace {

// LocalStack's shape serves both paths, so that tools which wait for it work unchanged.
http::Response health(const Front& front) {
  const bool healthy = std::ranges::all_of(front.backend.shards, &shard::Shard::healthy);
  return {.status = healthy ? 200 : 503,
          .content_type = "application/json",
          .body = fmt::format(R"({{"status":"{0}","version":"{2}","services":{{"sqs":"{1}","sts":"{1}"}}}})",
                              healthy ? "ok" : "unavailable", healthy ? "running" : "error", front.version)};
}

const Endpoint* endpoint_of(const http::Request& request) {
  for (const Endpoint* endpoint : {&console_endpoint, &lambda_endpoint, &metrics_endpoint, &sns_links_endpoint}) {
    if (endpoint->claims(request)) return endpoint;
  }
  return nullptr;
}

Task<http::Response> route(const Front& front, Call& call) {
  const http::Request& request = call.request;
  const Endpoint* endpoint = endpoint_of(request);
  const auto admitted = front.site.admit(request, endpoint != nullptr && endpoint->open_to_other_sites);
  if (!admitted) co_return error_response(request, admitted.error());
  const std::string_view path = request.path();
  if (path == "/health" || path == "/_localstack/health") co_return health(front);
  if (request.header("content-encoding").value_or("identity") != "identity") {
    co_return error_response(request, {aws::Code::unsupported_operation, "Request bodies cannot be compressed."});
  }
  call.base_url = front.site.base_url(request);
  auto answer = endpoint != nullptr            ? endpoint->serve(call)
                : path.starts_with("/_nixie/") ? perform_test_control(call, front.test_controls)
                                               : perform_action(call);
  co_return co_await answer;
}

// Owned by the request's connection, which lasts until it has responded.
Detached serve(const Front& front, const http::Request& request, http::Respond respond) {
  Call call(front.backend, request);
  http::Response response;
  try {
    auto answer = route(front, call);
    response = co_await answer;
  } catch (const std::exception& exception) {
    log_error(fmt::format("a request failed: {}", exception.what()));
    response = error_response(request, {aws::Code::internal_failure, "The request failed. The server's log says why."});
  }
  if (call.off_loop) {
    ResumeOn loop(*request.loop);
    co_await loop;
  }
  response.add_header("x-nixie-version", front.version);
  response.add_header("X-Content-Type-Options", "nosniff");
  respond(std::move(response));
}

}  // namespace

void Front::handle(const http::Request& request, http::Respond respond) const {
  serve(*this, request, std::move(respond));
}

}  // namespace nixie::api
