#include "api/lambda/routes.h"

#include <algorithm>

#include "base/text.h"

namespace nixie::api::lambda {
namespace {

constexpr std::size_t most_path_bytes = 2048;

struct ErrorBody {
  bool sender_fault;
  std::string_view message;

  void describe(auto& field) {
    field("Type", sender_fault ? "User" : "Service");
    field("message", message);
  }
};

// Code that services share fails with SQS's errors.
aws::ErrorShape lambda_shape_of(aws::Code code) {
  using enum aws::Code;
  if (code == missing_parameter || code == malformed_query_string) return shape_of(invalid_parameter_value);
  if (code == serialization) return shape_of(lambda_invalid_request_content);
  if (code == request_throttled || code == over_limit) return shape_of(lambda_too_many_requests);
  const aws::ErrorShape shape = shape_of(code);
  return shape.sender_fault() ? shape : aws::ErrorShape{"ServiceException", {}, shape.status};
}

bool is_blank(const aws::Node& node) {
  return node.text.empty() && node.integer == 0 && node.real == 0 && std::ranges::all_of(node.children, is_blank);
}

}  // namespace

std::vector<std::string_view> segments_of(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return split(path, '/');
}

void Routes::add(std::string_view action, std::string_view line, int status, Perform performer) {
  const std::size_t space = line.find(' ');
  routes_.push_back({action, line.substr(0, space), segments_of(line.substr(space + 1)), status, performer});
}

const Route* Routes::find(const http::Request& request) const {
  if (request.path().size() > most_path_bytes) return nullptr;
  const auto segments = segments_of(request.path());
  const auto fits = [](std::string_view part, std::string_view segment) {
    return part.starts_with('{') || part == segment;
  };
  for (const Route& route : routes_) {
    if (route.method == request.method && std::ranges::equal(route.path, segments, fits)) return &route;
  }
  return nullptr;
}

http::Response json_response(int status, std::string body, const Uuid& request_id) {
  http::Response response{.status = status, .content_type = "application/json", .body = std::move(body)};
  response.add_header("x-amzn-RequestId", request_id.text());
  return response;
}

http::Response error_response(const aws::Error& error) {
  const aws::ErrorShape shape = lambda_shape_of(error.code);
  http::Response response = json_response(shape.status, aws::to_json(ErrorBody{shape.sender_fault(), error.message}));
  response.add_header("x-amzn-ErrorType", shape.shape);
  return response;
}

aws::Result<> refuse_if_set(const aws::Node& member) {
  if (is_blank(member)) return {};
  const bool is_code = member.name == "Layers" || member.name.starts_with("Image") || member.name.starts_with("S3");
  return aws::error(aws::Code::invalid_parameter_value, "Nixie does not support {} here. {}", aws::excerpt(member.name),
                    is_code ? "Upload all of the function's code as one zip, in ZipFile." : "Leave it out.");
}

}  // namespace nixie::api::lambda
