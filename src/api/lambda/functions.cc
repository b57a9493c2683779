// Reading and listing functions.
#include "api/lambda/configuration.h"
#include "shard/ask.h"

namespace nixie::api::lambda {
namespace {

struct ListFunctionsRequest {
  std::string versions;
  Paging paging;

  void describe(auto& field) {
    field("FunctionVersion", versions);
    paging.describe(field);
  }
};

struct FunctionReply {
  struct Location {
    std::string url;

    void describe(auto& field) {
      field("RepositoryType", "S3");
      field("Location", url);
    }
  };

  Found found;
  Location code;

  void describe(auto& field) {
    field("Configuration", Configuration{found.address, found.version});
    field("Code", code);
    if (found.address.qualifier_or_latest() != functions::latest_version) return;
    field("Tags", found.function->tags);
    if (const auto reserved = found.function->reserved_concurrency) {
      field("Concurrency", Only{"ReservedConcurrentExecutions", *reserved});
    }
  }
};

Reply<FunctionReply> get_function(Call& call, Target& target) {
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  const Address exact{found->address.function, found->version->name()};
  std::string url = fmt::format("{}/2015-03-31/functions/{}/code", call.base_url, percent_encode(exact.arn()));
  co_return FunctionReply{std::move(*found), {std::move(url)}};
}

// The Location that GetFunction gives.
Reply<http::Response> download_function_code(Call& call, Target& target) {
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  auto background = call.in_background();
  co_await background;
  auto zip = call.backend.functions.read_zip(*found->function, found->version->code);
  if (!zip) co_return aws::error(aws::Code::service_unavailable, "Cannot read the code: {}.", zip.error().message);
  co_return http::Response{.content_type = "application/zip", .body = std::move(*zip)};
}

Reply<Configuration> get_function_configuration(Call& call, Target& target) {
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  co_return Configuration{found->address, found->version};
}

// No function can have one, and AWS then sends no members.
Reply<Nothing> get_function_code_signing_config(Call& call, Target& target) {
  auto looked = find_function(call, target);
  NIXIE_CO_TRY(co_await looked);
  co_return Nothing();
}

queue::Outcome<Page> functions_in(queue::Catalog& catalog, queue::Turn& /*turn*/, const std::string& prefix,
                                  bool all_versions, Page page) {
  catalog.annex<Registry>().for_each(prefix, [&](const FunctionPointer& function) {
    for (const auto& [number, version] : function->versions) {
      const Configuration item{Address{function->name, all_versions ? version->name() : ""}, version};
      if (!page.offer(item.page_key(), item)) return false;
      if (!all_versions) break;
    }
    return true;
  });
  return page;
}

Reply<Page> list_functions(Call& call, ListFunctionsRequest& request) {
  const bool all = request.versions == "ALL";
  if (!all && !request.versions.empty()) co_return aws::invalid_value("FunctionVersion", request.versions, "Give ALL.");
  auto page = Page::start("Functions", request.paging);
  NIXIE_CO_TRY(page);
  auto asked = shard::ask_every_shard<functions_in>(call, functions::arn_prefix(call.region, account_id), all, *page);
  auto pages = co_await asked;
  NIXIE_CO_TRY(pages);
  page->merge(std::move(*pages));
  co_return std::move(*page);
}

}  // namespace

void add_functions(Routes& routes) {
  routes.add<list_functions>("ListFunctions", "GET /2015-03-31/functions");
  routes.add<get_function>("GetFunction", "GET /2015-03-31/functions/{FunctionName}");
  routes.add<download_function_code>("GetFunction", "GET /2015-03-31/functions/{FunctionName}/code");
  routes.add<get_function_configuration>("GetFunctionConfiguration",
                                         "GET /2015-03-31/functions/{FunctionName}/configuration");
  routes.add<get_function_code_signing_config>("GetFunctionCodeSigningConfig",
                                               "GET /2020-06-30/functions/{FunctionName}/code-signing-config");
}

}  // namespace nixie::api::lambda
