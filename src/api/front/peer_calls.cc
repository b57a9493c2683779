#include "api/front/peer_calls.h"

#include "api/front/forwarding.h"
#include "functions/workers/runner.h"
#include "shard/ask.h"
#include "shard/shard.h"

namespace nixie::api {

Reply<std::string> answer_peer(const Front& front, shard::Caller& caller, store::ShardId shard, std::uint64_t question,
                               std::string body) {
  const auto not_owner = [] { return aws::error(aws::Code::not_owner, "The shard has moved."); };
  if (caller.shards[shard]->standing() != shard::Shard::Standing::here) co_return not_owner();
  if (question == functions::invocation_question) {
    auto invoked = front.backend.functions.answer_peer(caller, std::move(body));
    co_return co_await invoked;
  }
  if (question != whole_request) {
    const shard::PackedQuestion known = shard::find_question(question);
    if (known == nullptr) co_return aws::error(aws::Code::internal_failure, "The nodes run different builds of nixie.");
    auto asked = known(caller, *caller.shards[shard], std::move(body));
    co_return co_await asked;
  }

  ByteReader in(body);
  const std::string_view key_id = in.text();
  const std::string_view base_url = in.text();
  http::Request request = http::Request::read(in);
  request.loop = &caller.loop;
  request.abandoned = caller.abandoned;
  Call call(front.backend, request);
  call.base_url = base_url;
  // The node that the client reached has checked the signature.
  if (front.keys != nullptr) call.intent.key = front.keys->find(key_id);
  if (!key_id.empty() && !call.intent.key) {
    co_return aws::error(aws::Code::invalid_client_token_id, "The node that owns the resource does not have this key.");
  }
  auto answered = front.answer(call);
  http::Response response = co_await answered;
  if (is_misdirected(call, response)) co_return not_owner();
  if (!response.content_type.empty()) response.add_header("Content-Type", response.content_type);
  co_return packed(Forwarded{response.status, std::move(response.headers), std::move(response.body)});
}

}  // namespace nixie::api
