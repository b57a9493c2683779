// A function's resource policy.
#include "access/policy.h"
#include "api/lambda/shapes.h"
#include "aws/arn.h"
#include "base/text.h"

namespace nixie::api::lambda {
namespace {

using functions::Permissions;

constexpr std::size_t max_policy_bytes = 20'480;

struct Grant {
  std::string id;
  std::string action;
  std::string principal;
  std::string source_arn;
  std::string source_account;
  std::string organization;
  std::string token;
};

struct AddPermissionRequest {
  Target target;
  Grant grant;
  std::string revision;

  void describe(auto& field) {
    target.describe(field);
    field("StatementId", grant.id);
    field("Action", grant.action);
    field("Principal", grant.principal);
    field("SourceArn", grant.source_arn);
    field("SourceAccount", grant.source_account);
    field("PrincipalOrgID", grant.organization);
    field("EventSourceToken", grant.token);
    field("RevisionId", revision);
  }
};

struct RemovePermissionRequest {
  Target target;
  std::string id;
  std::string revision;

  void describe(auto& field) {
    target.describe(field);
    field("StatementId", id);
    field("RevisionId", revision);
  }
};

struct Statement {
  const Grant& grant;
  const Address& resource;

  [[nodiscard]] std::map<std::string, StringMap> conditions() const {
    std::map<std::string, StringMap> all;
    if (!grant.source_arn.empty()) all["ArnLike"]["AWS:SourceArn"] = grant.source_arn;
    if (!grant.source_account.empty()) all["StringEquals"]["AWS:SourceAccount"] = grant.source_account;
    if (!grant.organization.empty()) all["StringEquals"]["aws:PrincipalOrgID"] = grant.organization;
    if (!grant.token.empty()) all["StringEquals"]["lambda:EventSourceToken"] = grant.token;
    return all;
  }

  void describe(auto& field) {
    const std::string& who = grant.principal;
    field("Sid", grant.id);
    field("Effect", "Allow");
    if (who == "*") {
      field("Principal", who);
    } else if (std::ranges::all_of(who, is_ascii_digit)) {
      field("Principal", Only{"AWS", aws::root_of(who, resource.function.region())});
    } else {
      field("Principal", Only{who.starts_with("arn:") ? "AWS" : "Service", who});
    }
    field("Action", grant.action);
    field("Resource", resource.arn());
    field("Condition", conditions());
  }
};

struct ShownPermissions {
  Permissions permissions;

  void describe(auto& field) {
    field("Policy", permissions.policy());
    field("RevisionId", permissions.revision);
  }
};

aws::Result<> check_grant(const Grant& grant) {
  if (grant.id.empty() || grant.id.size() > 100 || !is_alphanumeric_or(grant.id, "-_.")) {
    return aws::invalid_value("StatementId", grant.id, "It is 1 to 100 letters, digits and - _ .");
  }
  if (grant.action != "*" && !grant.action.starts_with("lambda:")) {
    return aws::invalid_value("Action", grant.action, "Give * or an action such as lambda:InvokeFunction.");
  }
  if (grant.principal.empty()) return aws::missing_parameter("Principal");
  return {};
}

// The function's revision is as good as the policy's own, since on AWS they are one.
aws::Result<> revise(Permissions& permissions, const Function& function, const Address& address,
                     const std::string& expected) {
  if (expected != permissions.revision)
    NIXIE_TRY(check_revision(expected, function.resolve(address.qualifier)->revision));
  permissions.revision = new_revision();
  return {};
}

Reply<Only<std::string>> add_permission(Call& call, AddPermissionRequest& request) {
  NIXIE_CO_TRY(check_grant(request.grant));
  Only<std::string> reply{"Statement"};
  const Edit edit = [&](Function& function, const Address& address, Timestamp) -> aws::Result<> {
    if (address.qualifier == functions::latest_version) {
      return aws::invalid_value("Qualifier", address.qualifier, "Leave it out: $LATEST has the function's own policy.");
    }
    Permissions& permissions = function.permissions[address.qualifier];
    reply.value = aws::to_json(Statement{request.grant, address});
    if (!permissions.statements.emplace(request.grant.id, reply.value).second) {
      return aws::error(aws::Code::lambda_resource_conflict,
                        "The statement id ({}) provided already exists. Please provide a new statement id, or remove "
                        "the existing statement.",
                        request.grant.id);
    }
    if (permissions.policy().size() > max_policy_bytes) {
      return aws::error(aws::Code::invalid_parameter_value, "A function's policy can be at most {} bytes.",
                        max_policy_bytes);
    }
    if (const auto parsed = access::Policy::parse(permissions.policy(), access::Policy::Owner::resource); !parsed) {
      return aws::error(aws::Code::invalid_parameter_value, "The statement is not valid: {}.", parsed.error().message);
    }
    return revise(permissions, function, address, request.revision);
  };
  auto changed = change_function(call, request.target, Qualifiers::any, edit);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<Nothing> remove_permission(Call& call, RemovePermissionRequest& request) {
  const Edit edit = [&request](Function& function, const Address& address, Timestamp) -> aws::Result<> {
    Permissions& permissions = function.permissions[address.qualifier];
    if (permissions.statements.erase(request.id) == 0) {
      return aws::error(aws::Code::resource_not_found, "Statement {} is not found in resource policy.",
                        aws::excerpt(request.id));
    }
    NIXIE_TRY(revise(permissions, function, address, request.revision));
    if (permissions.statements.empty()) function.permissions.erase(address.qualifier);
    return {};
  };
  return change_function(call, request.target, Qualifiers::any, edit);
}

Reply<ShownPermissions> get_policy(Call& call, Target& target) {
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  const auto permissions = found->function->permissions.find(found->address.qualifier);
  if (permissions != found->function->permissions.end()) co_return ShownPermissions{permissions->second};
  co_return aws::error(aws::Code::resource_not_found, "The resource you requested does not exist.");
}

}  // namespace

void add_permissions(Routes& routes) {
  routes.add<add_permission>("AddPermission", "POST /2015-03-31/functions/{FunctionName}/policy", 201);
  routes.add<get_policy>("GetPolicy", "GET /2015-03-31/functions/{FunctionName}/policy");
  routes.add<remove_permission>("RemovePermission", "DELETE /2015-03-31/functions/{FunctionName}/policy/{StatementId}",
                                204);
}

}  // namespace nixie::api::lambda
