// Reserved concurrency: the most invocations of a function that may run at once.
#include "api/lambda/shapes.h"

namespace nixie::api::lambda {
namespace {

constexpr const char* reserved_member = "ReservedConcurrentExecutions";

using Reserved = Only<std::optional<std::int64_t>>;

struct ReserveRequest {
  Target target;
  std::optional<std::int64_t> reserved;

  void describe(auto& field) {
    target.describe(field);
    field(reserved_member, reserved);
  }
};

Reply<Nothing> reserve(Call& call, const Target& target, std::optional<std::int64_t> reserved) {
  const Edit edit = [reserved](Function& function, const Address& /*address*/, Timestamp) {
    function.reserved_concurrency = reserved;
    return functions::check_range(reserved_member, reserved, 0, 1'000'000);
  };
  return change_function(call, target, Qualifiers::only_latest, edit);
}

Reply<Reserved> put_function_concurrency(Call& call, ReserveRequest& request) {
  if (!request.reserved) co_return aws::missing_parameter(reserved_member);
  auto changed = reserve(call, request.target, request.reserved);
  NIXIE_CO_TRY(co_await changed);
  co_return Reserved{reserved_member, request.reserved};
}

Reply<Nothing> delete_function_concurrency(Call& call, Target& target) {
  return reserve(call, target, std::nullopt);
}

Reply<Reserved> get_function_concurrency(Call& call, Target& target) {
  auto looked = find_function(call, target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  co_return Reserved{reserved_member, found->function->reserved_concurrency};
}

}  // namespace

void add_concurrency(Routes& routes) {
  routes.add<put_function_concurrency>("PutFunctionConcurrency",
                                       "PUT /2017-10-31/functions/{FunctionName}/concurrency");
  routes.add<get_function_concurrency>("GetFunctionConcurrency",
                                       "GET /2019-09-30/functions/{FunctionName}/concurrency");
  routes.add<delete_function_concurrency>("DeleteFunctionConcurrency",
                                          "DELETE /2017-10-31/functions/{FunctionName}/concurrency", 204);
}

}  // namespace nixie::api::lambda
