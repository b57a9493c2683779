#include "api/protocols.h"

#include <array>

#include "api/services.h"
#include "base/text.h"
#include "base/uuid.h"

namespace nixie::api {
namespace {

using aws::Code;
using Container = aws::Writer::Container;

enum class Format { json, xml, query_json };

constexpr std::string_view default_region = "us-east-1";
constexpr std::string_view xml_declaration = R"(<?xml version="1.0"?>)";

Format format_of(const http::Request& request) {
  if (request.header("x-amz-target")) return Format::json;
  return request.header("accept") == "application/json" ? Format::query_json : Format::xml;
}

// A response in the making.
struct Draft {
  explicit Draft(Format chosen) : format(chosen) {
    constexpr std::array<std::string_view, 3> types{"application/x-amz-json-1.0", "text/xml", "application/json"};
    response.content_type = types.at(std::to_underlying(format));
    response.headers.reserve(160);
    response.body.reserve(1500);
    response.add_header("x-amzn-RequestId", request_id);
  }

  void text(const char* name, std::string_view value) const { writer->text(name, value); }

  // The Query protocol's outermost element.
  void begin_envelope(const std::string& name, std::string_view xml_namespace) {
    if (format == Format::xml) {
      response.body = fmt::format(R"({}<{} xmlns="{}">)", xml_declaration, name, xml_namespace);
    } else {
      writer->begin(Container::structure, name.c_str());
    }
  }

  Format format;
  std::string request_id = Uuid::random().text();
  http::Response response;
  std::unique_ptr<aws::Writer> writer =
      format == Format::xml ? aws::make_xml_writer(response.body) : aws::make_json_writer(response.body);
};

http::Response write_error(Format format, const Service& service, const aws::Error& error) {
  const aws::ErrorShape shape = aws::shape_of(error.code);
  const char* fault = shape.sender_fault() ? "Sender" : "Receiver";
  Draft draft(format);
  draft.response.status = shape.status;
  if (format == Format::json) {
    draft.response.add_header("x-amzn-query-error", fmt::format("{};{}", shape.query_code, fault));
    draft.writer->begin(Container::structure, "");
    draft.text("__type", fmt::format("{}#{}", service.json_namespace, shape.shape));
    draft.text("message", error.message);
    draft.writer->end(Container::structure, "");
    return std::move(draft.response);
  }
  draft.begin_envelope("ErrorResponse", service.xml_namespace);
  draft.writer->begin(Container::structure, "Error");
  draft.text("Type", fault);
  draft.text("Code", shape.query_code);
  draft.text("Message", error.message);
  if (format == Format::xml && &service == &sqs_service()) draft.response.body += "<Detail/>";
  draft.writer->end(Container::structure, "Error");
  draft.text("RequestId", draft.request_id);
  draft.writer->end(Container::structure, "ErrorResponse");
  return std::move(draft.response);
}

// The region that the request is signed for, or that a host such as sqs.eu-west-1.localhost names.
aws::Result<> set_region(Call& call, std::string_view credential_parameter) {
  const std::string_view authorization = call.request.header("authorization").value_or("");
  const std::size_t start = authorization.find("Credential=");
  const std::string_view credential =
      start == std::string_view::npos ? credential_parameter : authorization.substr(start);
  std::string_view region;
  if (const auto scope = split(credential.substr(0, std::min<std::size_t>(credential.find(','), 1024)), '/');
      scope.size() >= 5) {
    region = scope.rbegin()[2];
  } else if (const std::string_view host = call.request.header("host").value_or(""); host.starts_with("sqs.")) {
    region = host.substr(4, host.find('.', 4) - 4);
    if (!region.contains('-')) region = {};
  }
  if (region.size() > 64 || !is_alphanumeric_or(region, "-_")) {
    return aws::invalid_value("Region", region, "A region's name is at most 64 letters, digits and hyphens.");
  }
  call.region = region.empty() ? default_region : region;
  return {};
}

aws::Error invalid_action(std::string_view action) {
  return {Code::invalid_action, fmt::format("The action {} is not valid for this endpoint.", aws::excerpt(action))};
}

Task<http::Response> perform_json(Call& call) {
  call.json = true;
  const std::string_view target = *call.request.header("x-amz-target");
  const std::size_t dot = target.find('.');
  const Service& service = target.substr(0, dot) == nixie_service().json_target ? nixie_service() : sqs_service();
  const bool served = target.substr(0, dot) == service.json_target && call.request.method == "POST";
  const Actions::Entry* entry = served ? service.actions.find(target.substr(dot + 1)) : nullptr;
  if (entry == nullptr)
    co_return write_error(Format::json, service, invalid_action(served ? target.substr(dot + 1) : target));
  if (const auto region = set_region(call, {}); !region) co_return write_error(Format::json, service, region.error());
  const auto document = aws::parse_json(call.request.body);
  if (!document) co_return write_error(Format::json, service, document.error());

  Draft draft(Format::json);
  auto action = entry->perform(call, *document, service.unknown_members, *draft.writer, "");
  const aws::Result<> result = co_await action;
  if (!result) co_return write_error(Format::json, service, result.error());
  co_return std::move(draft.response);
}

aws::Result<> read_query(Call& call, aws::QueryDocument& document) {
  NIXIE_TRY(document.add(call.request.query()));
  if (call.request.method == "POST") NIXIE_TRY(document.add(call.request.body));
  return set_region(call, document.text("X-Amz-Credential"));
}

// A queue's URL is an endpoint too, but not for the actions that are about no one queue.
bool is_served_here(const http::Request& request, std::string_view action) {
  const bool at_queue = request.path().contains(account_id) || request.path().starts_with("/queue/");
  return (request.method == "GET" || request.method == "POST") &&
         !(at_queue && (action == "CreateQueue" || action == "ListQueues"));
}

Task<http::Response> perform_query(Call& call, Format format) {
  aws::QueryDocument document;
  if (const auto read = read_query(call, document); !read) co_return write_error(format, sqs_service(), read.error());
  const std::string_view name = document.text("Action");
  if (name.empty()) {
    Draft draft(Format::xml);
    draft.response.status = 404;
    draft.response.body = "<UnknownOperationException/>\n";
    co_return std::move(draft.response);
  }
  const Service& service = sts_service().actions.find(name) != nullptr ? sts_service() : sqs_service();
  // Action names collide between services: AddPermission is SNS's too.
  const std::string_view version = document.text("Version");
  const bool other_service = version == "2010-03-31" || version == "2010-08-01";
  const Actions::Entry* entry =
      is_served_here(call.request, name) && !other_service ? service.actions.find(name) : nullptr;
  if (entry == nullptr) co_return write_error(format, service, invalid_action(name));

  const std::string envelope = fmt::format("{}Response", name);
  const std::string result_name = fmt::format("{}Result", name);
  Draft draft(format);
  if (format == Format::query_json) draft.writer->begin(Container::structure, "");
  draft.begin_envelope(envelope, service.xml_namespace);
  const std::size_t before_result = draft.response.body.size();
  auto action = entry->perform(call, document.root(), service.unknown_members, *draft.writer, result_name.c_str());
  const aws::Result<> result = co_await action;
  if (!result) co_return write_error(format, service, result.error());
  if (entry->returns_nothing) draft.response.body.resize(before_result);
  draft.writer->begin(Container::structure, "ResponseMetadata");
  draft.text("RequestId", draft.request_id);
  draft.writer->end(Container::structure, "ResponseMetadata");
  draft.writer->end(Container::structure, envelope.c_str());
  if (format == Format::query_json) draft.writer->end(Container::structure, "");
  co_return std::move(draft.response);
}

}  // namespace

Task<http::Response> perform_action(Call& call) {
  const Format format = format_of(call.request);
  return format == Format::json ? perform_json(call) : perform_query(call, format);
}

http::Response error_response(const http::Request& request, const aws::Error& error) {
  return write_error(format_of(request), sqs_service(), error);
}

}  // namespace nixie::api
