// Invoke, whose body is the event and whose parameters are headers.
#include <algorithm>

#include "api/lambda/shapes.h"
#include "base/byte_order_mark.h"
#include "functions/events.h"

namespace nixie::api::lambda {
namespace {

using functions::Completion;

constexpr std::size_t max_client_context_bytes = 3583;

aws::Result<std::string_view> payload_of(const http::Request& request, std::size_t most) {
  std::string_view payload = without_byte_order_mark(request.body);
  if (payload.size() > most) {
    return aws::error(aws::Code::lambda_request_too_large,
                      "The payload has {} bytes, and this invocation's limit is {}.", payload.size(), most);
  }
  if (payload.find_first_not_of(" \t\r\n") == std::string_view::npos) return "{}";
  if (const auto checked = functions::check_json(payload); !checked) {
    return aws::error(aws::Code::lambda_invalid_request_content, "Could not parse request body into json: {}",
                      checked.error().message);
  }
  return payload;
}

// On one line, as it goes to the worker in a header. JSON has line breaks only as white space.
aws::Result<std::string> client_context_of(const http::Request& request) {
  const std::string_view header = request.header("x-amz-client-context").value_or("");
  if (header.empty()) return "";
  auto context = header.size() <= max_client_context_bytes ? from_base64(header) : std::nullopt;
  if (!context || context->empty() || !aws::parse_json(*context)) {
    return aws::error(aws::Code::lambda_invalid_request_content,
                      "Client context must be a valid Base64-encoded JSON object of at most {} bytes.",
                      max_client_context_bytes);
  }
  std::ranges::replace_if(*context, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return std::move(*context);
}

Reply<http::Response> invoke_later(Call& call, const Target& target, std::string_view payload) {
  const auto address = target.address(call);
  NIXIE_CO_TRY(address);
  Uuid request_id;
  auto submitted = call.on_owner(address->function, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    auto function = catalog.annex<Registry>().find(*address);
    NIXIE_TRY(function);
    auto id = submit_event(**function, *catalog.find((*function)->id), address->qualifier, payload, turn);
    NIXIE_TRY(id);
    request_id = *id;
    return {};
  });
  NIXIE_CO_TRY(co_await submitted);
  co_return json_response(202, "", request_id);
}

Reply<http::Response> invoke_now(Call& call, const Found& found, std::string_view payload) {
  const std::string_view log_type = call.request.header("x-amz-log-type").value_or("None");
  if (log_type != "None" && log_type != "Tail") co_return aws::invalid_value("LogType", log_type, "Give None or Tail.");
  auto client_context = client_context_of(call.request);
  NIXIE_CO_TRY(client_context);
  const Uuid id = Uuid::random();
  const VersionPointer version = found.function->resolve(found.address.qualifier, id.low);
  functions::Invocation invocation{
      found.function,    version, found.address.qualifier, id.text(), std::string(payload), std::move(*client_context),
      log_type == "Tail"};
  auto invoked = call.backend.functions.invoke(std::move(invocation), call.loop);
  aws::Result<Completion> completion = co_await invoked;
  NIXIE_CO_TRY(completion);
  if (completion->kind == Completion::Kind::interrupted) {
    co_return aws::error(aws::Code::service_unavailable, "The invocation was cut short: {}. Try again.",
                         completion->payload);
  }
  http::Response response = json_response(200, std::move(completion->payload), id);
  response.add_header("X-Amz-Executed-Version", version->name());
  if (completion->kind == Completion::Kind::function_error) response.add_header("X-Amz-Function-Error", "Unhandled");
  if (log_type == "Tail") response.add_header("X-Amz-Log-Result", to_base64(completion->log_tail));
  co_return response;
}

Reply<http::Response> invoke(Call& call, Target& target) {
  NIXIE_CO_TRY(call.backend.functions.check_enabled());
  const std::string_view type = call.request.header("x-amz-invocation-type").value_or("RequestResponse");
  if (type != "RequestResponse" && type != "Event" && type != "DryRun") {
    co_return aws::invalid_value("InvocationType", type, "Give RequestResponse, Event or DryRun.");
  }
  if (call.request.body.size() > most_bytes_on_the_loop) {
    auto background = call.in_background();
    co_await background;
  }
  auto payload = payload_of(call.request, type == "Event" ? functions::max_event_bytes : functions::max_payload_bytes);
  NIXIE_CO_TRY(payload);
  if (type == "Event") {
    auto submitted = invoke_later(call, target, *payload);
    co_return co_await submitted;
  }
  auto looked = find_function(call, target);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  if (type == "DryRun") co_return json_response(204, "");
  auto invoked = invoke_now(call, *found, *payload);
  co_return co_await invoked;
}

}  // namespace

void add_invoke(Routes& routes) {
  routes.add<invoke>("InvokeFunction", "POST /2015-03-31/functions/{FunctionName}/invocations");
}

}  // namespace nixie::api::lambda
