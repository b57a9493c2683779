#include "api/rights.h"

#include <algorithm>
#include <unordered_map>

#include "access/keyring.h"
#include "base/text.h"
#include "functions/registry.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "shard/ask.h"
#include "topic/topics.h"

namespace nixie::api {
namespace {

using access::Verdict;

template <class Value>
struct Glance {
  Value value;
  shard::Next next{.ungated = true};
};

queue::Outcome<Glance<std::string>> stored_policy(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                  const queue::QueueName& name) {
  if (name.service() == "lambda") return Glance{catalog.annex<functions::Registry>().policy_of(name)};
  if (name.service() == "sns") {
    const topic::Topic* topic = catalog.annex<topic::Topics>().find(name);
    return Glance{topic != nullptr ? topic->settings.text_of("Policy") : ""};
  }
  const queue::Queue* queue = name.is_hidden() ? nullptr : catalog.find(name);
  return Glance{queue != nullptr ? queue->config.access_policy : ""};
}

queue::Outcome<Glance<Arns>> origins_of(queue::Catalog& catalog, queue::Turn& /*turn*/, const queue::QueueName& name) {
  const queue::Queue* queue = catalog.find(name);
  return Glance{queue != nullptr ? queue->origins.all() : Arns()};
}

Verdict verdict_of(const std::string& policy, const access::Attempt& attempt) {
  if (policy.empty()) return Verdict::silent;
  thread_local std::unordered_map<std::string, Fallible<access::Policy>> parsed;
  if (parsed.size() > 1024) parsed.clear();
  auto found = parsed.find(policy);
  if (found == parsed.end())
    found = parsed.emplace(policy, access::Policy::parse(policy, access::Policy::Owner::resource)).first;
  return found->second ? found->second->evaluate(attempt) : Verdict::denied;
}

aws::Error denial(const access::Attempt& attempt, Verdict of_key, Verdict of_resource) {
  const std::string_view action = attempt.also_known_as.empty() ? attempt.action : attempt.also_known_as;
  const std::string reason = of_key == Verdict::denied ? "with an explicit deny in an identity-based policy"
                             : of_resource == Verdict::denied
                                 ? "with an explicit deny in a resource-based policy"
                                 : fmt::format("because no identity-based policy allows the {} action", action);
  return {action.starts_with("sns:") ? aws::Code::sns_authorization_error : aws::Code::access_denied,
          fmt::format("User: {} is not authorized to perform: {} on resource: {} {}", printable(attempt.principal),
                      action, aws::excerpt(attempt.resource), reason)};
}

bool is_denial(const aws::Error& error) {
  return error.code == aws::Code::access_denied || error.code == aws::Code::sns_authorization_error;
}

}  // namespace

Reply<> require(Call& call, Right right) {
  if (!call.intent.key) co_return {};
  // Policies must see a resource by its one true name, however the request spells it.
  if (right.resource.ends_with(":$LATEST")) right.resource.resize(right.resource.rfind(':'));
  const auto name = queue::QueueName::of_resource(right.resource);
  if (name) right.resource = name->arn();
  const access::Attempt attempt{.principal = call.intent.key->principal,
                                .account = account_id,
                                .action = right.action,
                                .also_known_as = right.also_known_as,
                                .resource = right.resource,
                                .region = name && !name->region().empty() ? name->region() : call.region,
                                .address = call.request.peer,
                                .secure = call.request.tls || call.intent.key->of_function};
  Verdict of_key = call.intent.key->policy.evaluate(attempt);
  if (name && name->service() == "lambda" && std::ranges::count(name->name(), ':') > 1) {
    // Denying a function denies its versions and aliases.
    access::Attempt whole = attempt;
    whole.resource = attempt.resource.substr(0, attempt.resource.rfind(':'));
    if (call.intent.key->policy.evaluate(whole) == Verdict::denied) of_key = Verdict::denied;
  }
  Verdict of_resource = Verdict::silent;
  if (name && of_key != Verdict::denied) {
    auto asked = shard::ask_owner<stored_policy>(call, *name, *name);
    auto policy = co_await asked;
    NIXIE_CO_TRY(policy);
    of_resource = verdict_of(policy->value, attempt);
  }
  if (std::max(of_key, of_resource) == Verdict::allowed) co_return {};
  co_return std::unexpected(denial(attempt, of_key, of_resource));
}

Reply<> require_declared(Call& call) {
  for (const Right& right : call.intent.rights) {
    auto required = require(call, right);
    NIXIE_CO_TRY(co_await required);
  }
  co_return {};
}

Reply<> require_sending(Call& call, std::string arn) {
  const auto name = queue::QueueName::of_resource(arn);
  if (name && name->service() == "lambda") return require(call, {"lambda:InvokeFunction", std::move(arn)});
  if (!name || name->service() != "sns") return require(call, {"sqs:SendMessage", std::move(arn)});
  if (name->name().contains(':')) arn.resize(arn.rfind(':'));
  return require(call, {"sns:Publish", std::move(arn)});
}

Reply<Arns> forbidden_homes(Call& call, queue::QueueName dead_letter_queue) {
  if (!call.intent.key) co_return Arns();
  auto asked = shard::ask_owner<origins_of>(call, dead_letter_queue, dead_letter_queue);
  auto origins = co_await asked;
  NIXIE_CO_TRY(origins);
  Arns& homes = origins->value;
  for (auto next = homes.begin(); next != homes.end();) {
    auto required = require_sending(call, *next);
    aws::Result<> allowed = co_await required;
    if (!allowed && !is_denial(allowed.error())) NIXIE_CO_TRY(allowed);
    next = allowed ? homes.erase(next) : std::next(next);
  }
  co_return std::move(homes);
}

Reply<> require_taking(Call& call, queue::QueueName source) {
  for (const char* action : {"sqs:ReceiveMessage", "sqs:DeleteMessage"}) {
    auto required = require(call, {action, source.arn()});
    NIXIE_CO_TRY(co_await required);
  }
  co_return {};
}

Reply<> require_moving(Call& call, queue::QueueName source, std::optional<queue::QueueName> destination) {
  auto taking = require_taking(call, source);
  NIXIE_CO_TRY(co_await taking);
  if (destination) {
    auto required = require_sending(call, destination->arn());
    co_return co_await required;
  }
  auto listed = forbidden_homes(call, source);
  auto forbidden = co_await listed;
  NIXIE_CO_TRY(forbidden);
  for (const std::string& home : *forbidden) {
    auto required = require_sending(call, home);
    NIXIE_CO_TRY(co_await required);
  }
  co_return {};
}

Reply<> require_for_tags(Call& call, queue::QueueName queue, const StringMap& tags) {
  const bool sends_home = tags.contains("nixie:replay");
  if (!sends_home && !tags.contains("nixie:max-length") && !tags.contains("nixie:on-expiry")) co_return {};
  // Whoever set the redrive policy has answered for its target.
  auto required = sends_home ? require_moving(call, queue, std::nullopt) : require_taking(call, queue);
  co_return co_await required;
}

}  // namespace nixie::api
