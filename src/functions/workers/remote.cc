#include "functions/workers/remote.h"

#include "base/digest.h"
#include "functions/registry.h"
#include "shard/ask.h"
#include "shard/shard.h"

namespace nixie::functions {
namespace {

struct RemoteInvocation {
  Address address;
  std::string request_id;
  std::string payload;
};

Detached run_into(Floor& floor, Invocation invocation, std::shared_ptr<std::optional<Completion>> result) {
  const Counted alive(floor.coroutines);
  auto invoked = floor.invoke(std::move(invocation));
  *result = co_await invoked;
  floor.progress.ring();
}

// It waits for room as this node's own feeds do, so that neither starves the other. A node that is stopping abandons
// its calls, and must not have to wait for a long invocation.
Task<Completion> run_in_turn(Floor& floor, Invocation invocation, const shard::Caller& peer) {
  const Counted alive(floor.coroutines);
  const FunctionPointer function = invocation.function;
  const auto most = std::max<std::int64_t>(1, function->reserved_concurrency.value_or(INT32_MAX));
  while (std::cmp_greater_equal(floor.fleet.admitted(function->id), most)) {
    if (*floor.stopping || *peer.abandoned) co_return Completion{.payload = "a node is stopping"};
    auto later = floor.progress.wait();
    co_await later;
  }
  const auto result = std::make_shared<std::optional<Completion>>();
  run_into(floor, std::move(invocation), result);
  while (!*result && !*peer.abandoned) {
    auto later = floor.progress.wait();
    co_await later;
  }
  co_return std::move(*result).value_or(Completion{.payload = "a node is stopping"});
}

}  // namespace

Task<Completion> invoke_for_trigger(Floor& floor, Invocation invocation) {
  shard::Caller caller = floor.caller();
  shard::Shard& home = caller.owner_of(invocation.function->name);
  if (!invocation.function->reserved_concurrency || *floor.stopping ||
      home.standing() == shard::Shard::Standing::here) {
    auto invoked = floor.invoke(std::move(invocation));
    co_return co_await invoked;
  }
  const RemoteInvocation remote{
      {invocation.function->name, invocation.qualifier}, invocation.request_id, std::move(invocation.payload)};
  auto relayed = shard::relay(caller, home, invocation_question, packed(remote));
  const aws::Result<std::string> reply = co_await relayed;
  co_return reply ? unpacked<Completion>(*reply) : Completion{.payload = reply.error().message};
}

shard::Reply<std::string> invoke_for_peer(Floor& floor, shard::Caller& peer, std::string request) {
  auto remote = unpacked<RemoteInvocation>(request);
  FunctionPointer function;
  auto found = peer.on_owner(remote.address.function, [&](queue::Catalog& catalog, queue::Turn&) -> shard::Step {
    auto current = catalog.annex<Registry>().find(remote.address);
    NIXIE_TRY(current);
    function = std::move(*current);
    return {};
  });
  NIXIE_CO_TRY(co_await found);
  const std::string& qualifier = remote.address.qualifier;
  Invocation invocation{function, function->resolve(qualifier, random64()), qualifier, remote.request_id,
                        std::move(remote.payload)};
  ResumeOn there(floor.loop);
  co_await there;
  auto run = run_in_turn(floor, std::move(invocation), peer);
  const Completion completion = co_await run;
  ResumeOn back(peer.loop);
  co_await back;
  co_return packed(completion);
}

}  // namespace nixie::functions
