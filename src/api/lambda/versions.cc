// Published versions, and the aliases that point at them.
#include "api/lambda/configuration.h"

namespace nixie::api::lambda {
namespace {

struct PublishRequest {
  Target target;
  std::string sha256;
  std::optional<std::string> description;
  std::string revision;

  void describe(auto& field) {
    target.describe(field);
    field("CodeSha256", sha256);
    field("Description", description);
    field("RevisionId", revision);
  }
};

struct Routing {
  std::map<std::string, double> weights;

  void describe(auto& field) { field("AdditionalVersionWeights", weights); }
};

struct AliasRequest {
  Target target;
  std::string name;

  void describe(auto& field) {
    target.describe(field);
    field("Name", name);
  }
};

struct PutAliasRequest : AliasRequest {
  std::optional<std::string> version;
  std::optional<std::string> description;
  std::optional<Routing> routing;
  std::string revision;

  void describe(auto& field) {
    AliasRequest::describe(field);
    field("FunctionVersion", version);
    field("Description", description);
    field("RoutingConfig", routing);
    field("RevisionId", revision);
  }
};

struct ListAliasesRequest : ListRequest {
  std::string version;

  void describe(auto& field) {
    ListRequest::describe(field);
    field("FunctionVersion", version);
  }
};

struct ShownAlias {
  std::string function_arn;
  std::string name;
  functions::Alias alias;

  void describe(auto& field) {
    field("AliasArn", fmt::format("{}:{}", function_arn, name));
    field("Name", name);
    field("FunctionVersion", alias.version);
    field("Description", alias.description);
    if (!alias.weights.empty()) field("RoutingConfig", Routing{alias.weights});
    field("RevisionId", alias.revision);
  }
};

aws::Result<ShownAlias> alias_of(const Function& function, const std::string& name) {
  const auto found = function.aliases.find(name);
  if (found != function.aliases.end()) return ShownAlias{function.name.arn(), name, found->second};
  return aws::error(aws::Code::resource_not_found, "Cannot find alias arn: {}:{}", function.name.arn(),
                    aws::excerpt(name));
}

Reply<Configuration> publish_version(Call& call, PublishRequest& request) {
  Configuration reply;
  const Edit edit = [&](Function& function, const Address& /*address*/, Timestamp now) -> aws::Result<> {
    NIXIE_TRY(check_revision(request.revision, function.latest().revision));
    if (const std::string& current = function.latest().code.sha256;
        !request.sha256.empty() && request.sha256 != current) {
      return aws::invalid_value("CodeSha256", request.sha256, fmt::format("That of $LATEST is {}.", current));
    }
    auto published = function.publish(request.description, new_revision(), now);
    NIXIE_TRY(published);
    reply = Configuration::qualified(function, *published);
    return {};
  };
  auto changed = change_function(call, request.target, Qualifiers::only_latest, edit);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<Page> list_versions_by_function(Call& call, ListRequest& request) {
  auto page = Page::start("Versions", request.paging);
  NIXIE_CO_TRY(page);
  auto looked = find_function(call, request.target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  for (const auto& [number, version] : found->function->versions) {
    const auto item = Configuration::qualified(*found->function, version);
    if (!page->offer(item.page_key(), item)) break;
  }
  co_return std::move(*page);
}

Reply<ShownAlias> put_alias(Call& call, PutAliasRequest& request, bool is_new) {
  ShownAlias reply;
  const Edit edit = [&](Function& function, const Address& /*address*/, Timestamp) -> aws::Result<> {
    auto before = alias_of(function, request.name);
    if (!is_new) NIXIE_TRY(before);
    if (is_new && before) {
      return aws::error(aws::Code::lambda_resource_conflict, "Alias already exists: {}:{}", function.name.arn(),
                        request.name);
    }
    reply = before.value_or(ShownAlias{function.name.arn(), request.name});
    NIXIE_TRY(check_revision(request.revision, reply.alias.revision));
    assign_if_given(reply.alias.version, request.version);
    assign_if_given(reply.alias.description, request.description);
    if (request.routing) reply.alias.weights = request.routing->weights;
    reply.alias.revision = new_revision();
    return function.put_alias(request.name, reply.alias);
  };
  auto changed = change_function(call, request.target, Qualifiers::only_latest, edit);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<ShownAlias> create_alias(Call& call, PutAliasRequest& request) {
  return put_alias(call, request, true);
}

Reply<ShownAlias> update_alias(Call& call, PutAliasRequest& request) {
  return put_alias(call, request, false);
}

Reply<ShownAlias> get_alias(Call& call, AliasRequest& request) {
  auto looked = find_function(call, request.target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  co_return alias_of(*found->function, request.name);
}

Reply<Nothing> delete_alias(Call& call, AliasRequest& request) {
  const Edit edit = [&request](Function& function, const Address& /*address*/, Timestamp) {
    function.erase_alias(request.name);
    return aws::Result<>();
  };
  return change_function(call, request.target, Qualifiers::only_latest, edit);
}

Reply<Page> list_aliases(Call& call, ListAliasesRequest& request) {
  auto page = Page::start("Aliases", request.paging);
  NIXIE_CO_TRY(page);
  auto looked = find_function(call, request.target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  for (const auto& [name, alias] : found->function->aliases) {
    if (!request.version.empty() && request.version != alias.version) continue;
    page->offer(name, ShownAlias{found->function->name.arn(), name, alias});
  }
  co_return std::move(*page);
}

}  // namespace

void add_versions(Routes& routes) {
  routes.add<publish_version>("PublishVersion", "POST /2015-03-31/functions/{FunctionName}/versions", 201);
  routes.add<list_versions_by_function>("ListVersionsByFunction", "GET /2015-03-31/functions/{FunctionName}/versions");
  routes.add<create_alias>("CreateAlias", "POST /2015-03-31/functions/{FunctionName}/aliases", 201);
  routes.add<list_aliases>("ListAliases", "GET /2015-03-31/functions/{FunctionName}/aliases");
  routes.add<get_alias>("GetAlias", "GET /2015-03-31/functions/{FunctionName}/aliases/{Name}");
  routes.add<update_alias>("UpdateAlias", "PUT /2015-03-31/functions/{FunctionName}/aliases/{Name}");
  routes.add<delete_alias>("DeleteAlias", "DELETE /2015-03-31/functions/{FunctionName}/aliases/{Name}", 204);
}

}  // namespace nixie::api::lambda
