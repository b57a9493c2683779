#include "api/draft.h"

#include <array>

#include "base/uuid.h"

namespace nixie::api {
namespace {

using Container = aws::Writer::Container;

std::unique_ptr<aws::Writer> writer_for(Format format, const Service& service, std::string& out) {
  if (format == Format::xml) return aws::make_xml_writer(out, service.layout);
  return format == Format::cbor ? aws::make_cbor_writer(out) : aws::make_json_writer(out);
}

// Code that services share, such as the decoder, fails with SQS's errors. SNS has other names for them.
aws::Code as_named_by(const Service& service, aws::Code code) {
  using enum aws::Code;
  if (&service != &sns_service()) return code;
  if (code == invalid_parameter_value || code == missing_parameter) return sns_invalid_parameter;
  return code == request_throttled ? sns_throttled : code;
}

void write_typed_error(Draft& draft, const http::Request& request, const Service& service, const aws::Error& error) {
  const aws::ErrorShape shape = aws::shape_of(error.code);
  if (error.code == aws::Code::cloudwatch_resource_not_found && request.header("x-amzn-query-mode") != "true")
    draft.response.status = 400;
  const std::string_view owner =
      error.code == aws::Code::cloudwatch_validation ? "com.amazon.coral.validate" : service.json_namespace;
  draft.response.add_header("x-amzn-query-error",
                            fmt::format("{};{}", shape.query_code, shape.sender_fault() ? "Sender" : "Receiver"));
  draft.writer->begin(Container::structure, "");
  draft.writer->text("__type", fmt::format("{}#{}", owner, shape.shape));
  draft.writer->text("message", error.message);
  draft.writer->end(Container::structure, "");
}

}  // namespace

Format format_of(const http::Request& request) {
  if (request.header("x-amz-target")) return Format::json;
  if (request.header("smithy-protocol") == "rpc-v2-cbor") return Format::cbor;
  return request.header("accept") == "application/json" ? Format::query_json : Format::xml;
}

Draft::Draft(Format chosen, const Service& service)
    : format(chosen), request_id(Uuid::random().text()), writer(writer_for(chosen, service, response.body)) {
  constexpr std::array<std::string_view, 4> types{"application/x-amz-json-1.0", "application/cbor", "text/xml",
                                                  "application/json"};
  response.content_type = types.at(std::to_underlying(format));
  response.headers.reserve(160);
  response.body.reserve(1500);
  response.add_header("x-amzn-RequestId", request_id);
  if (format == Format::cbor) response.add_header("Smithy-Protocol", "rpc-v2-cbor");
}

void Draft::begin_envelope(const std::string& name, std::string_view xml_namespace) {
  if (format == Format::xml) {
    response.body = fmt::format(R"(<?xml version="1.0"?><{} xmlns="{}">)", name, xml_namespace);
  } else {
    writer->begin(Container::structure, name.c_str());
  }
}

http::Response write_error(const http::Request& request, const Service& service, const aws::Error& error) {
  const aws::ErrorShape shape = aws::shape_of(as_named_by(service, error.code));
  Draft draft(format_of(request), service);
  draft.response.status = shape.status;
  if (draft.format == Format::json || draft.format == Format::cbor) {
    write_typed_error(draft, request, service, error);
    return std::move(draft.response);
  }
  aws::Writer& writer = *draft.writer;
  draft.begin_envelope("ErrorResponse", service.xml_namespace);
  writer.begin(Container::structure, "Error");
  writer.text("Type", shape.sender_fault() ? "Sender" : "Receiver");
  writer.text("Code", shape.query_code);
  writer.text("Message", error.message);
  if (draft.format == Format::xml && &service == &sqs_service()) draft.response.body += "<Detail/>";
  writer.end(Container::structure, "Error");
  writer.text("RequestId", draft.request_id);
  writer.end(Container::structure, "ErrorResponse");
  return std::move(draft.response);
}

aws::Error invalid_action(std::string_view action) {
  return {aws::Code::invalid_action,
          fmt::format("The action {} is not valid for this endpoint.", aws::excerpt(action))};
}

}  // namespace nixie::api
