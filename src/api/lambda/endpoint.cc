// The way from a request for Lambda to its action.
#include <algorithm>
#include <deque>

#include "api/endpoints.h"
#include "api/expansion.h"
#include "api/lambda/shapes.h"
#include "api/protocols.h"
#include "api/rules.h"
#include "base/text.h"

namespace nixie::api::lambda {
namespace {

using Kind = aws::Node::Kind;

const Routes& all_routes() {
  static const Routes routes = [] {
    Routes made;
    for (const auto add : {add_invoke, add_deployment, add_functions, add_versions, add_concurrency, add_event_policies,
                           add_permissions, add_tags, add_triggers}) {
      add(made);
    }
    return made;
  }();
  return routes;
}

// A request's members from its query string and path, which come after those of its body and so replace them.
class UrlMembers {
 public:
  aws::Result<> add_to(aws::Node& root, const Route& route, const http::Request& request) {
    aws::Node tag_keys{.kind = Kind::list, .name = "tagKeys"};
    for (const std::string_view parameter : split(request.query(), '&')) {
      const std::string_view name = parameter.substr(0, parameter.find('='));
      if (name.size() == parameter.size() || name.starts_with("X-Amz-")) continue;
      NIXIE_TRY(add(name == tag_keys.name ? tag_keys : root, name, parameter.substr(name.size() + 1), Plus::space));
    }
    if (!tag_keys.children.empty()) root.children.push_back(std::move(tag_keys));
    const auto segments = segments_of(request.path());
    for (std::size_t index = 0; index < segments.size(); ++index) {
      const std::string_view part = route.path[index];
      if (part.starts_with('{')) NIXIE_TRY(add(root, part.substr(1, part.size() - 2), segments[index], Plus::literal));
    }
    return {};
  }

 private:
  aws::Result<> add(aws::Node& parent, std::string_view name, std::string_view escaped, Plus plus) {
    auto text = percent_decode(escaped, plus);
    if (!text || !is_utf8(*text)) return aws::invalid_value(aws::excerpt(name), escaped, "It is not escaped UTF-8.");
    parent.children.push_back({.kind = Kind::query, .name = name, .text = texts_.emplace_back(std::move(*text))});
    return {};
  }

  std::deque<std::string> texts_;
};

// What an access policy must name, spelled one way however the request spells it.
aws::Result<std::string> resource_of(const Call& call, const Route& route, const aws::Node& request) {
  const auto text = [&](std::string_view name) {
    const aws::Node* member = request.member(name);
    return std::string(member != nullptr ? member->text : "");
  };
  const auto names = [&](std::string_view placeholder) { return std::ranges::count(route.path, placeholder) > 0; };
  const bool tags = names("{Resource}");
  const std::string uuid = tags ? trigger_in(text("Resource")) : names("{UUID}") ? text("UUID") : "";
  if (!uuid.empty()) return functions::trigger_arn(call.region, account_id, uuid);
  if (!tags && !names("{FunctionName}") && route.action != "CreateFunction") return "*";
  auto address = Target{text(tags ? "Resource" : "FunctionName"), text("Qualifier")}.address(call);
  NIXIE_TRY(address);
  return address->qualifier == functions::latest_version ? address->function.arn() : address->arn();
}

// Parsing takes a dozen bytes for each mark, so the extra room of an upload is only for its base64.
aws::Result<> check_upload(std::string_view body) {
  const auto is_mark = [](char c) { return c <= ' ' || c == '"' || c == ',' || c == ':' || (c | 0x20) >= '{'; };
  if (body.size() <= http::max_body_bytes || std::ranges::count_if(body, is_mark) <= 1 << 20) return {};
  return aws::bad_body(fmt::format("only a function's zip may take it past {} bytes.", http::max_body_bytes));
}

Reply<http::Response> perform_route(Call& call) {
  const http::Request& request = call.request;
  const Route* route = all_routes().find(request);
  if (route == nullptr) {
    co_return aws::error(aws::Code::unsupported_operation, "Nixie's Lambda has no action at {} {}.",
                         aws::excerpt(request.method), aws::excerpt(request.path()));
  }
  NIXIE_CO_TRY(set_region(call));
  static const std::string no_members;
  const std::string& body = route->action == "InvokeFunction" ? no_members : request.body;
  if (body.size() > most_bytes_on_the_loop) {
    auto background = call.in_background();
    co_await background;
  }
  NIXIE_CO_TRY(check_upload(body));
  auto document = aws::parse_json(body);
  NIXIE_CO_TRY(document);
  auto room = Expansion::of(*document);
  NIXIE_CO_TRY(room);
  UrlMembers members;
  NIXIE_CO_TRY(members.add_to(*document, *route, request));
  auto resource = resource_of(call, *route, *document);
  NIXIE_CO_TRY(resource);
  declare(call, fmt::format("lambda:{}", route->action), std::move(*resource));
  auto performed = route->perform(call, *document, route->status);
  co_return co_await performed;
}

Task<http::Response> serve_lambda(Call& call) {
  auto performed = perform_route(call);
  aws::Result<http::Response> response = co_await performed;
  co_return response ? std::move(*response) : error_response(response.error());
}

// Every path starts with the date of its part of the API, such as /2015-03-31/.
bool is_for_lambda(const http::Request& request) {
  const std::string_view path = request.path();
  return path.size() > 12 && path.starts_with("/20") && path[5] == '-' && path[8] == '-' && path[11] == '/';
}

}  // namespace
}  // namespace nixie::api::lambda

namespace nixie::api {

const Endpoint lambda_endpoint{lambda::is_for_lambda, lambda::serve_lambda};

}  // namespace nixie::api
