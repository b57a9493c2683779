#include "client/lambda.h"

#include "base/encoding.h"

namespace nixie::client {
namespace {

// Lambda allows about 15 such calls a second.
constexpr std::size_t functions_at_once = 4;
constexpr Duration longest_invocation = std::chrono::minutes(16);

Call get_call(std::string action, const std::string& region, std::string resource, std::string path) {
  return {.target = std::move(action),
          .region = region,
          .resource = std::move(resource),
          .api = Api::lambda,
          .get = true,
          .path = std::move(path)};
}

// Gives `read` each element of each page's `member`, and then calls `handler`.
void list_all(Connection& connection, const Call& call, std::string_view member, const std::function<void(Json)>& read,
              Handler<void> handler) {
  connection.call(call, [=, &connection, handler = std::move(handler)](Called<Reply> reply) mutable {
    if (!reply) return handler(std::unexpected(std::move(reply.error())));
    if (!reply->json.is_object()) return handler(malformed(fmt::format("it is not that of {}", call.target)));
    for (const Json& element : reply->json[member].elements()) read(element);
    const std::string marker = reply->json["NextMarker"].text();
    if (marker.empty()) return handler({});
    Call next = call;
    next.query = "Marker=" + percent_encode(marker);
    list_all(connection, next, member, read, std::move(handler));
  });
}

template <class T>
Called<std::vector<T>> list_in_region(Connection& connection, const Call& call, std::string_view member,
                                      T (*read)(Json)) {
  std::vector<T> all;
  NIXIE_TRY(connection.wait<void>([&](Handler<void> handler) {
    list_all(connection, call, member, [&](Json one) { all.push_back(read(one)); }, std::move(handler));
  }));
  return all;
}

Function read_function(Json json) {
  return {json["FunctionArn"].text(), std::chrono::seconds(json["Timeout"].integer().value_or(0)),
          json["DeadLetterConfig"]["TargetArn"].text()};
}

Trigger read_trigger(Json json) {
  return {json["EventSourceArn"].text(), json["FunctionArn"].text()};
}

}  // namespace

std::string_view unqualified(std::string_view arn) {
  constexpr std::string_view mark = ":function:";
  const std::size_t place = arn.find(mark);
  return place == std::string_view::npos ? arn : arn.substr(0, arn.find(':', place + mark.size()));
}

Called<Function> describe_function(Connection& connection, const std::string& region, const std::string& name) {
  const std::string path = fmt::format("/2015-03-31/functions/{}/configuration", percent_encode(name));
  return connection.call_and_wait<Function>(get_call("GetFunctionConfiguration", region, name, path),
                                            [](const Reply& reply) -> Called<Function> {
                                              Function function = read_function(reply.json);
                                              if (!aws::Arn::parse(function.arn))
                                                return malformed("it has no function's ARN");
                                              return function;
                                            });
}

Called<std::vector<Function>> list_functions(Connection& connection, const std::string& region) {
  const Call call = get_call("ListFunctions", region, "the region " + region, "/2015-03-31/functions");
  return list_in_region(connection, call, "Functions", read_function);
}

Called<std::vector<FailureDestination>> list_failure_destinations(Connection& connection, const std::string& region,
                                                                  const std::vector<Function>& functions) {
  std::vector<FailureDestination> all;
  const auto read = [&](Json one) {
    std::string destination = one["DestinationConfig"]["OnFailure"]["Destination"].text();
    if (!destination.empty()) all.push_back({one["FunctionArn"].text(), std::move(destination)});
  };
  Called<void> outcome;
  connection.for_each(functions, functions_at_once, [&](const Function& function, auto done) {
    if (!outcome) return done();
    const std::string arn(unqualified(function.arn));
    const std::string path = fmt::format("/2019-09-25/functions/{}/event-invoke-config/list", percent_encode(arn));
    list_all(connection, get_call("ListFunctionEventInvokeConfigs", region, arn, path), "FunctionEventInvokeConfigs",
             read, [&outcome, done](Called<void> listed) {
               if (!listed && listed.error().kind != CallError::Kind::missing) outcome = std::move(listed);
               done();
             });
  });
  NIXIE_TRY(outcome);
  return all;
}

Called<std::vector<Trigger>> list_triggers(Connection& connection, const std::string& region) {
  const Call call =
      get_call("ListEventSourceMappings", region, "the region " + region, "/2015-03-31/event-source-mappings");
  return list_in_region(connection, call, "EventSourceMappings", read_trigger);
}

void invoke(Connection& connection, const aws::Arn& function, std::string event, bool wait,
            Handler<Invocation> handler) {
  Call call{.target = "InvokeFunction",
            .region = function.region,
            .resource = function.text(),
            .body = std::move(event),
            .repeatable = false,
            .api = Api::lambda,
            .path = fmt::format("/2015-03-31/functions/{}/invocations", percent_encode(function.text())),
            .headers = {{"x-amz-invocation-type", wait ? "RequestResponse" : "Event"}}};
  if (wait) {
    call.timeout = longest_invocation;
    call.headers.emplace_back("x-amz-log-type", "Tail");
  }
  connection.call(
      std::move(call), decoding(std::move(handler), [wait](const Reply& reply) -> Called<Invocation> {
        // A server that says 200 to anything must not get a message deleted.
        if (reply.status != (wait ? 200 : 202) || (wait && reply.header("x-amz-executed-version").empty())) {
          return malformed("it is not that of an invocation");
        }
        return Invocation{std::string(reply.header("x-amzn-requestid")),
                          std::string(reply.header("x-amz-function-error")), std::string(reply.text),
                          from_base64(reply.header("x-amz-log-result")).value_or("")};
      }));
}

}  // namespace nixie::client
