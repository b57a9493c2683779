#include "api/front/front.h"

#include <algorithm>

#include "api/endpoints.h"
#include "api/expansion.h"
#include "api/front/authenticate.h"
#include "api/front/forwarding.h"
#include "api/front/refusal.h"
#include "api/front/test_controls.h"
#include "api/metrics/telemetry.h"
#include "api/protocols.h"
#include "api/rights.h"
#include "aws/gzip.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/peers.h"
#include "shard/shard.h"

namespace nixie::api {
namespace {

// LocalStack's shape serves both paths, so that tools which wait for it work unchanged.
http::Response health(const Front& front) {
  const cluster::Peers* peers = front.backend.peers;
  const bool has_database = peers == nullptr || peers->view() != nullptr;
  const bool healthy = has_database && *front.ready && (peers == nullptr || !peers->is_cut_off()) &&
                       std::ranges::all_of(front.backend.shards, &shard::Shard::healthy);
  return {.status = healthy ? 200 : 503,
          .content_type = "application/json",
          .body = fmt::format(R"({{"status":"{0}","version":"{2}","services":{{"cloudwatch":"{1}","lambda":"{1}",)"
                              R"("sns":"{1}","sqs":"{1}","sts":"{1}"}}}})",
                              healthy        ? "ok"
                              : has_database ? "unavailable"
                                             : "database unavailable",
                              healthy ? "running" : "error", front.version)};
}

const Endpoint* endpoint_of(const http::Request& request) {
  for (const Endpoint* endpoint : {&console_endpoint, &lambda_endpoint, &metrics_endpoint, &sns_links_endpoint}) {
    if (endpoint->claims(request)) return endpoint;
  }
  return nullptr;
}

// A copy of a request whose body is compressed, with the body inflated.
aws::Result<http::Request> inflate(const http::Request& request, std::string_view encoding) {
  if (!equal_ignoring_case(encoding, "gzip")) {
    return aws::error(aws::Code::unsupported_operation, "Request bodies can be compressed only with gzip.");
  }
  auto body = aws::gunzip(request.body, http::max_body_bytes);
  NIXIE_TRY(body);
  http::Request plain = request;
  plain.body = std::move(*body);
  return plain;
}

Task<http::Response> dispatch(const Front& front, Call& call) {
  if (const Endpoint* endpoint = endpoint_of(call.request)) return endpoint->serve(call);
  return call.request.path().starts_with("/_nixie/") ? perform_test_control(call, front.test_controls)
                                                     : perform_action(call);
}

// The console's files hold no data, and SNS's links carry their own proof.
Reply<> identify(const Front& front, Call& call, const Endpoint* endpoint) {
  if (endpoint == &console_endpoint || endpoint == &sns_links_endpoint) co_return {};
  auto key = authenticate(call.request, *front.keys, endpoint == &metrics_endpoint);
  NIXIE_CO_TRY(key);
  call.intent.key = std::move(*key);
  if (endpoint != &metrics_endpoint) co_return {};
  auto allowed = require(call, {"nixie:GetMetrics", "*"});
  co_return co_await allowed;
}

// Answers here or on the owner, and keeps the records of it.
Task<http::Response> complete(const Front& front, Call& call) {
  const auto started = std::chrono::steady_clock::now();
  call.base_url = front.site.base_url(call.request);
  auto answered = front.answer(call);
  http::Response response = co_await answered;
  if (is_misdirected(call, response)) {
    auto forwarded = forward(call);
    response = co_await forwarded;
  }
  if (call.action != nullptr || endpoint_of(call.request) == &lambda_endpoint)
    front.backend.telemetry.note_request(call.action, response.status, std::chrono::steady_clock::now() - started);
  if (front.audit_log && !call.intent.action.empty())
    front.audit_log->record(call.request, call.intent, response.status);
  co_return response;
}

Task<http::Response> admit(const Front& front, Call& call) {
  const http::Request& request = call.request;
  const Endpoint* endpoint = endpoint_of(request);
  const auto admitted = front.site.admit(request, endpoint != nullptr && endpoint->open_to_other_sites);
  if (!admitted) co_return refusal_of(request, admitted.error());
  const std::string_view path = request.path();
  if (path == "/health" || path == "/_localstack/health") co_return health(front);
  if (front.keys != nullptr) {
    auto identified = identify(front, call, endpoint);
    const aws::Result<> known = co_await identified;
    if (!known) co_return refusal_of(request, known.error());
  }
  const std::string_view encoding = request.header("content-encoding").value_or("identity");
  if (encoding == "identity") {
    auto completed = complete(front, call);
    co_return co_await completed;
  }
  const auto plain = inflate(request, encoding);
  if (!plain) co_return refusal_of(request, plain.error());
  const auto room = Expansion::of(plain->body.capacity());
  if (!room) co_return refusal_of(request, room.error());
  Call plain_call(front.backend, *plain);
  plain_call.intent = call.intent;
  auto completed = complete(front, plain_call);
  co_return co_await completed;
}

// Owned by the request's connection, which lasts until it has responded.
Detached serve(const Front& front, const http::Request& request, http::Respond respond,
               Task<http::Response> (*first_step)(const Front&, Call&)) {
  Call call(front.backend, request);
  auto steps = first_step(front, call);
  http::Response response = co_await steps;
  response.add_header("x-nixie-version", front.version);
  response.add_header("X-Content-Type-Options", "nosniff");
  respond(std::move(response));
}

}  // namespace

void Front::handle(const http::Request& request, http::Respond respond) const {
  serve(*this, request, std::move(respond), admit);
}

void Front::handle_own(const http::Request& request, http::Respond respond) const {
  serve(*this, request, std::move(respond), complete);
}

Task<http::Response> Front::answer(Call& call) const {
  http::Response response;
  try {
    auto dispatched = dispatch(*this, call);
    response = co_await dispatched;
  } catch (const std::exception& exception) {
    log_error(fmt::format("a request failed: {}", exception.what()));
    response =
        refusal_of(call.request, {aws::Code::internal_failure, "The request failed. The server's log says why."});
  }
  if (std::exchange(call.off_loop, false)) {
    ResumeOn loop(call.loop);
    co_await loop;
  }
  co_return response;
}

}  // namespace nixie::api
