#include "api/test_controls.h"

#include "api/access/rights.h"
#include "api/access/rules.h"
#include "aws/decode.h"
#include "aws/encode.h"
#include "queue/catalog.h"
#include "shard/shard.h"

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

// Each shard answers once it has done all that the change made due.
Reply<> change_every_shard(Call& call, std::function<void(shard::Shard&, queue::Catalog&, Timestamp)> change) {
  for (const auto& shard : call.backend.shards) {
    shard::Shard* target = shard.get();
    auto changed = call.on_shard(*target, [&change, target](queue::Catalog& catalog, queue::Turn& turn) -> Step {
      change(*target, catalog, turn.now);
      return shard::Next{.after_upkeep = true};
    });
    NIXIE_CO_TRY(co_await changed);
  }
  co_return {};
}

Reply<> reset(Call& call) {
  return change_every_shard(call, [](shard::Shard& shard, queue::Catalog& catalog, Timestamp now) {
    catalog.clear(now);
    shard.time().reset();
  });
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
  const std::chrono::seconds span(request->advance_seconds);
  auto advanced =
      change_every_shard(call, [span](shard::Shard& shard, queue::Catalog&, Timestamp) { shard.time().advance(span); });
  co_return co_await advanced;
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
