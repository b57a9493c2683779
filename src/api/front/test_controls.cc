#include "api/front/test_controls.h"

#include "api/rights.h"
#include "api/rules.h"
#include "aws/decode.h"
#include "aws/encode.h"
#include "queue/catalog.h"
#include "shard/ask.h"

namespace nixie::api {
namespace {

constexpr std::int64_t most_seconds = 10LL * 365 * 24 * 3600;

struct ClockRequest {
  std::int64_t advance_seconds = -1;

  void describe(auto& field) { field("advance_seconds", advance_seconds); }
};

http::Response answer(int status, const char* key, std::string_view text) {
  http::Response response{.status = status, .content_type = "application/json"};
  const auto writer = aws::make_json_writer(response.body);
  writer->begin(aws::Writer::Container::structure, "");
  writer->text(key, text);
  writer->end(aws::Writer::Container::structure, "");
  return response;
}

// A shard answers once it has done all that the change made due.
struct Changed {
  shard::Next next;
};

queue::Outcome<Changed> clear_shard(queue::Catalog& catalog, queue::Turn& turn) {
  catalog.clear(turn.now);
  return Changed{{.after_upkeep = true, .reset_clock = true}};
}

queue::Outcome<Changed> advance_shard(queue::Catalog& /*catalog*/, queue::Turn& /*turn*/, const Duration& span) {
  return Changed{{.after_upkeep = true, .advance_clock = span}};
}

Reply<> reset(Call& call) {
  auto cleared = shard::ask_every_shard<clear_shard>(call);
  NIXIE_CO_TRY(co_await cleared);
  co_return {};
}

Reply<> advance_clock(Call& call) {
  const auto document = aws::parse_json(call.request.body);
  NIXIE_CO_TRY(document);
  const auto request = aws::Decoder(aws::UnknownMembers::refuse).decode<ClockRequest>(*document);
  NIXIE_CO_TRY(request);
  if (request->advance_seconds < 0 || request->advance_seconds > most_seconds) {
    co_return aws::error(aws::Code::invalid_parameter_value, R"(Send {{"advance_seconds": N}}, with N from 0 to {}.)",
                         most_seconds);
  }
  // The second round waits for what one shard made due in another.
  for (const std::int64_t seconds : {request->advance_seconds, std::int64_t{0}}) {
    auto advanced = shard::ask_every_shard<advance_shard>(call, Duration(std::chrono::seconds(seconds)));
    NIXIE_CO_TRY(co_await advanced);
  }
  co_return {};
}

}  // namespace

Task<http::Response> perform_test_control(Call& call, bool enabled) {
  const std::string_view path = call.request.path();
  if (path != "/_nixie/reset" && path != "/_nixie/clock")
    co_return answer(404, "message", "There is no such endpoint.");
  if (!enabled) co_return answer(404, "message", "This endpoint is served only with --ephemeral.");
  if (call.request.method != "POST") co_return answer(405, "message", "This endpoint takes POST.");
  declare(call, path == "/_nixie/reset" ? "nixie:Reset" : "nixie:AdvanceClock", "*");
  auto allowed = require_declared(call);
  aws::Result<> result = co_await allowed;
  if (result) {
    auto control = path == "/_nixie/reset" ? reset(call) : advance_clock(call);
    result = co_await control;
  }
  co_return result ? answer(200, "status", "ok")
                   : answer(aws::shape_of(result.error().code).status, "message", result.error().message);
}

}  // namespace nixie::api
