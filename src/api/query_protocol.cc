// The Query protocol: parameters in a URL or a form, and a reply in XML.
#include "api/draft.h"
#include "api/expansion.h"
#include "api/protocols.h"
#include "api/rules.h"

namespace nixie::api {
namespace {

aws::Result<> read_query(Call& call, aws::QueryDocument& document) {
  NIXIE_TRY(document.add(call.request.query()));
  if (call.request.method == "POST") NIXIE_TRY(document.add(call.request.body));
  return set_region(call, document.text("X-Amz-Credential"));
}

// Action names collide between services, so the version and then the signature's scope come before the name.
const Service& service_of(const http::Request& request, const aws::QueryDocument& document) {
  const std::string_view version = document.text("Version");
  const std::string_view signed_for = scope_of(request, document.text("X-Amz-Credential")).service;
  const std::string_view action = document.text("Action");
  if (sts_service().actions.find(action) != nullptr) return sts_service();
  const Service* best = &sqs_service();
  int best_rank = 0;
  for (const Service* service : all_services()) {
    if (service->version.empty()) continue;
    if (service->version == version) return *service;
    const int rank = service->name == signed_for ? 2 : static_cast<int>(service->actions.find(action) != nullptr);
    if (rank <= best_rank) continue;
    best = service;
    best_rank = rank;
  }
  return *best;
}

// A queue's URL is an endpoint too, but not for the actions that are about no one queue.
bool is_served_here(const http::Request& request, std::string_view action) {
  const bool at_queue = request.path().contains(account_id) || request.path().starts_with("/queue/");
  return (request.method == "GET" || request.method == "POST") &&
         !(at_queue && (action == "CreateQueue" || action == "ListQueues"));
}

http::Response unknown_operation() {
  Draft draft(Format::xml, sqs_service());
  draft.response.status = 404;
  draft.response.body = "<UnknownOperationException/>\n";
  return std::move(draft.response);
}

}  // namespace

Task<http::Response> perform_query(Call& call) {
  constexpr auto structure = aws::Writer::Container::structure;
  aws::QueryDocument document;
  const aws::Result<> read = read_query(call, document);
  const Service& service = service_of(call.request, document);
  if (!read) co_return write_error(call.request, service, read.error());
  const std::string_view name = document.text("Action");
  if (name.empty()) co_return unknown_operation();
  call.action = is_served_here(call.request, name) ? service.actions.find(name) : nullptr;
  if (call.action == nullptr) co_return write_error(call.request, service, invalid_action(name));
  if (const auto declared = declare(call, service.name, name, document.root()); !declared)
    co_return write_error(call.request, service, declared.error());

  const auto room = Expansion::of(document.root());
  if (!room) co_return write_error(call.request, service, room.error());
  const std::string envelope = fmt::format("{}Response", name);
  const std::string result_name = fmt::format("{}Result", name);
  Draft draft(format_of(call.request), service);
  aws::Writer& writer = *draft.writer;
  if (draft.format == Format::query_json) writer.begin(structure, "");
  draft.begin_envelope(envelope, service.xml_namespace);
  const std::size_t before_result = draft.response.body.size();
  auto action = call.action->perform(call, document.root(), service.unknown_members, writer, result_name.c_str());
  const aws::Result<> result = co_await action;
  if (!result) co_return write_error(call.request, service, result.error());
  if (call.action->returns_nothing) draft.response.body.resize(before_result);
  writer.begin(structure, "ResponseMetadata");
  writer.text("RequestId", draft.request_id);
  writer.end(structure, "ResponseMetadata");
  writer.end(structure, envelope.c_str());
  if (draft.format == Format::query_json) writer.end(structure, "");
  co_return std::move(draft.response);
}

}  // namespace nixie::api
