// JSON 1.0 and CBOR, in which the head of a request names its action and the body is one document.
#include <algorithm>

#include "api/draft.h"
#include "api/expansion.h"
#include "api/protocols.h"
#include "api/rules.h"

namespace nixie::api {
namespace {

// `named` is the service that the request names, if there is one.
aws::Result<const Actions::Entry*> begin_rpc(Call& call, const Service* named, std::string_view action,
                                             std::string_view whole_name) {
  call.json = true;
  const bool served = named != nullptr && call.request.method == "POST";
  const Actions::Entry* entry = served ? named->actions.find(action) : nullptr;
  if (entry == nullptr) return std::unexpected(invalid_action(served ? action : whole_name));
  NIXIE_TRY(set_region(call));
  return entry;
}

const Service* service_with_target(std::string_view target) {
  const auto services = all_services();
  const auto found = std::ranges::find(services, target, &Service::json_target);
  return target.empty() || found == services.end() ? nullptr : *found;
}

Task<http::Response> answer_rpc(Call& call, Format format, const Service& service, const Actions::Entry& entry,
                                const aws::Node& document) {
  if (const auto declared = declare(call, service.name, entry.name, document); !declared)
    co_return write_error(call.request, service, declared.error());
  const auto room = Expansion::of(document);
  if (!room) co_return write_error(call.request, service, room.error());
  Draft draft(format, service);
  auto action = entry.perform(call, document, service.unknown_members, *draft.writer, "");
  const aws::Result<> result = co_await action;
  if (!result) co_return write_error(call.request, service, result.error());
  co_return std::move(draft.response);
}

}  // namespace

Task<http::Response> perform_json(Call& call) {
  const std::string_view target = *call.request.header("x-amz-target");
  const std::size_t dot = target.find('.');
  const Service* named = service_with_target(target.substr(0, dot));
  const Service& service = named != nullptr ? *named : sqs_service();
  const auto entry = begin_rpc(call, named, target.substr(dot + 1), target);
  if (!entry) co_return write_error(call.request, service, entry.error());
  call.action = *entry;
  const auto document = aws::parse_json(call.request.body);
  if (!document) co_return write_error(call.request, service, document.error());
  auto answer = answer_rpc(call, Format::json, service, **entry, *document);
  co_return co_await answer;
}

Task<http::Response> perform_cbor(Call& call) {
  const Service& service = cloudwatch_service();
  const std::string_view path = call.request.path();
  const std::size_t slash = path.rfind('/');
  const bool named = path.substr(0, slash).ends_with(fmt::format("/service/{}/operation", service.json_target));
  const auto entry = begin_rpc(call, named ? &service : nullptr, path.substr(slash + 1), path);
  if (!entry) co_return write_error(call.request, service, entry.error());
  call.action = *entry;
  aws::CborDocument document;
  if (const auto read = document.parse(call.request.body); !read)
    co_return write_error(call.request, service, read.error());
  auto answer = answer_rpc(call, Format::cbor, service, **entry, document.root());
  co_return co_await answer;
}

}  // namespace nixie::api
