// EventInvokeConfig: the retries, age limit and destinations of asynchronous events.
#include "api/lambda/shapes.h"
#include "api/rights.h"

namespace nixie::api::lambda {
namespace {

using functions::EventPolicy;

struct Destination {
  std::optional<std::string> arn;

  void describe(auto& field) { field("Destination", arn); }
};

struct Destinations {
  std::optional<Destination> on_success;
  std::optional<Destination> on_failure;

  void describe(auto& field) {
    field("OnSuccess", on_success);
    field("OnFailure", on_failure);
  }
};

struct PolicyMembers {
  std::optional<std::int64_t> retries;
  std::optional<std::int64_t> max_age;
  Destinations destinations;

  void describe(auto& field) {
    field("MaximumRetryAttempts", retries);
    field("MaximumEventAgeInSeconds", max_age);
    field("DestinationConfig", destinations);
  }
};

struct PolicyRequest : PolicyMembers {
  Target target;

  void describe(auto& field) {
    target.describe(field);
    PolicyMembers::describe(field);
  }
};

struct ShownPolicy {
  std::string arn;
  EventPolicy policy;

  void describe(auto& field) {
    const auto side = [](const std::string& target) { return target.empty() ? Destination() : Destination{target}; };
    field("FunctionArn", arn);
    field("LastModified", policy.modified_at);
    PolicyMembers{policy.retries, policy.max_age_seconds, {side(policy.on_success), side(policy.on_failure)}}.describe(
        field);
  }
};

std::string policy_arn(const Address& address) {
  return fmt::format("{}:{}", address.function.arn(), address.qualifier_or_latest());
}

aws::Result<ShownPolicy> policy_of(const Function& function, const Address& address) {
  const auto found = function.event_policies.find(address.qualifier_or_latest());
  if (found != function.event_policies.end()) return ShownPolicy{policy_arn(address), found->second};
  return aws::error(aws::Code::resource_not_found, "The function {} doesn't have an EventInvokeConfig",
                    policy_arn(address));
}

Reply<ShownPolicy> set_policy(Call& call, PolicyRequest& request, bool merge) {
  for (const auto* side : {&request.destinations.on_success, &request.destinations.on_failure}) {
    const std::string target = *side ? (*side)->arn.value_or("") : "";
    if (target.empty()) continue;
    auto allowed = require_sending(call, target);
    NIXIE_CO_TRY(co_await allowed);
  }
  ShownPolicy reply;
  const Edit edit = [&](Function& function, const Address& address, Timestamp now) {
    EventPolicy& policy = function.event_policies[std::string(address.qualifier_or_latest())];
    if (!merge) policy = {};
    if (request.retries) policy.retries = request.retries;
    if (request.max_age) policy.max_age_seconds = request.max_age;
    if (const auto& side = request.destinations.on_success) policy.on_success = side->arn.value_or("");
    if (const auto& side = request.destinations.on_failure) policy.on_failure = side->arn.value_or("");
    policy.modified_at = now;
    reply = {policy_arn(address), policy};
    return policy.validate(function.name);
  };
  auto changed = change_function(call, request.target, Qualifiers::any, edit);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<ShownPolicy> put_event_invoke_config(Call& call, PolicyRequest& request) {
  return set_policy(call, request, false);
}

Reply<ShownPolicy> update_event_invoke_config(Call& call, PolicyRequest& request) {
  return set_policy(call, request, true);
}

Reply<ShownPolicy> get_event_invoke_config(Call& call, Target& target) {
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  co_return policy_of(*found->function, found->address);
}

Reply<Nothing> delete_event_invoke_config(Call& call, Target& target) {
  const Edit edit = [](Function& function, const Address& address, Timestamp) -> aws::Result<> {
    NIXIE_TRY(policy_of(function, address));
    function.event_policies.erase(std::string(address.qualifier_or_latest()));
    return {};
  };
  return change_function(call, target, Qualifiers::any, edit);
}

Reply<Page> list_event_invoke_configs(Call& call, ListRequest& request) {
  auto page = Page::start("FunctionEventInvokeConfigs", request.paging);
  NIXIE_CO_TRY(page);
  auto looked = find_function(call, request.target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  for (const auto& [qualifier, policy] : found->function->event_policies) {
    page->offer(qualifier, ShownPolicy{policy_arn({found->function->name, qualifier}), policy});
  }
  co_return std::move(*page);
}

}  // namespace

void add_event_policies(Routes& routes) {
  routes.add<put_event_invoke_config>("PutFunctionEventInvokeConfig",
                                      "PUT /2019-09-25/functions/{FunctionName}/event-invoke-config");
  routes.add<update_event_invoke_config>("UpdateFunctionEventInvokeConfig",
                                         "POST /2019-09-25/functions/{FunctionName}/event-invoke-config");
  routes.add<get_event_invoke_config>("GetFunctionEventInvokeConfig",
                                      "GET /2019-09-25/functions/{FunctionName}/event-invoke-config");
  routes.add<delete_event_invoke_config>("DeleteFunctionEventInvokeConfig",
                                         "DELETE /2019-09-25/functions/{FunctionName}/event-invoke-config", 204);
  routes.add<list_event_invoke_configs>("ListFunctionEventInvokeConfigs",
                                        "GET /2019-09-25/functions/{FunctionName}/event-invoke-config/list");
}

}  // namespace nixie::api::lambda
