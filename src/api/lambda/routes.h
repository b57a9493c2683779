#pragma once

#include <string_view>
#include <vector>

#include "api/actions.h"
#include "api/rights.h"
#include "base/uuid.h"

// Lambda's protocol, REST-JSON: the method and the path name the action. Its request struct is filled from the body,
// the query string and the path's {Placeholders} alike.
namespace nixie::api::lambda {

// Parsing a larger body would be felt by the other connections of a loop.
inline constexpr std::size_t most_bytes_on_the_loop = 256 << 10;

struct Route {
  std::string_view action;  // as an access policy names it
  std::string_view method;
  std::vector<std::string_view> path;
  int status;

  // Reads `request` before it first suspends.
  Reply<http::Response> (*perform)(Call& call, const aws::Node& request, int status);
};

[[nodiscard]] std::vector<std::string_view> segments_of(std::string_view path);

[[nodiscard]] http::Response json_response(int status, std::string body, const Uuid& request_id = Uuid::random());
[[nodiscard]] http::Response error_response(const aws::Error& error);

// Fails unless the member is empty, zero or false, as tools send for a feature that is not in use.
[[nodiscard]] aws::Result<> refuse_if_set(const aws::Node& member);

struct AnyField {
  void operator()(const aws::Name& /*name*/, auto&& /*value*/) const {}
};

// Whatever a decoded request has no field for is a feature that Nixie lacks.
aws::Result<> refuse_unsupported(const aws::Node& node, auto& decoded) {
  if constexpr (requires { decoded.has_value(); }) {
    if (decoded) return refuse_unsupported(node, *decoded);
  } else if constexpr (requires(AnyField field) { decoded.describe(field); }) {
    for (const aws::Node& member : node.children) {
      std::optional<aws::Result<>> result;
      const auto field = [&](const aws::Name& name, auto&& value) {
        if (name.json == member.name) result = refuse_unsupported(member, value);
      };
      decoded.describe(field);
      NIXIE_TRY(result ? *result : refuse_if_set(member));
    }
  }
  return {};
}

class Routes {
 public:
  // An action's reply is a struct, or an http::Response if it is not JSON. `line` is like "GET /path/{Name}".
  template <auto Action>
  void add(std::string_view action, std::string_view line, int status = 200) {
    add(action, line, status, performer_of<Action>(Action));
  }

  // Null if the request names no action.
  [[nodiscard]] const Route* find(const http::Request& request) const;

 private:
  using Perform = decltype(Route::perform);

  void add(std::string_view action, std::string_view line, int status, Perform performer);

  template <auto Action, class Request, class Answer>
  static Reply<http::Response> perform(Call& call, const aws::Node& node, int status) {
    auto request = aws::Decoder(aws::UnknownMembers::ignore).decode<Request>(node);
    NIXIE_CO_TRY(request);
    NIXIE_CO_TRY(refuse_unsupported(node, *request));
    auto allowed = require_declared(call);
    NIXIE_CO_TRY(co_await allowed);
    auto action = Action(call, *request);
    auto reply = co_await action;
    NIXIE_CO_TRY(reply);
    if constexpr (std::is_same_v<Answer, http::Response>) {
      co_return std::move(*reply);
    } else {
      co_return json_response(status, aws::to_json(*reply));
    }
  }

  template <auto Action, class Request, class Answer>
  static Perform performer_of(Reply<Answer> (* /*action*/)(Call&, Request&)) {
    return perform<Action, Request, Answer>;
  }

  std::vector<Route> routes_;
};

// Each adds the actions of the file that it is named after.
void add_concurrency(Routes& routes);
void add_deployment(Routes& routes);
void add_event_policies(Routes& routes);
void add_functions(Routes& routes);
void add_invoke(Routes& routes);
void add_permissions(Routes& routes);
void add_tags(Routes& routes);
void add_triggers(Routes& routes);
void add_versions(Routes& routes);

}  // namespace nixie::api::lambda
