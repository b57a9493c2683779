#include "api/front/forwarding.h"

#include "api/front/refusal.h"
#include "base/pack.h"
#include "cluster/peers.h"
#include "shard/shard.h"

namespace nixie::api {

bool is_misdirected(const Call& call, const http::Response& response) {
  return call.elsewhere != nullptr && response.status == aws::shape_of(aws::Code::not_owner).status;
}

Task<http::Response> forward(Call& call) {
  std::string body;
  ByteWriter out(body);
  call.request.write(out.text(call.intent.key ? call.intent.key->id : "").text(call.base_url));
  auto called = call.backend.peers->call(call, call.elsewhere->environment().id, whole_request, std::move(body));
  const aws::Result<std::string> reply = co_await called;
  if (!reply) co_return refusal_of(call.request, reply.error());
  http::Response response;
  std::tie(response.status, response.headers, response.body) = unpacked<Forwarded>(*reply);
  co_return response;
}

}  // namespace nixie::api
