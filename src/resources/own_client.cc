#include "resources/own_client.h"

#include <future>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/encoding.h"
#include "resources/resource.h"

namespace nixie::resources {
namespace {

http::Request request_of(std::string_view method, std::string target, std::string body) {
  http::Request request;
  request.method = method;
  request.target = std::move(target);
  request.body = std::move(body);
  return request;
}

void add_to_form(std::string& form, const std::string& name, const json::value& value) {
  int number = 0;
  if (const auto* map = value.if_object()) {
    for (const auto& entry : *map) {
      add_to_form(form, fmt::format("{}.entry.{}.key", name, ++number), json::string(entry.key()));
      add_to_form(form, fmt::format("{}.entry.{}.value", name, number), entry.value());
    }
  } else if (const auto* list = value.if_array()) {
    for (const json::value& item : *list) {
      const std::string prefix = fmt::format("{}.member.{}.", name, ++number);
      for (const auto& member : item.as_object()) add_to_form(form, prefix + member.key_c_str(), member.value());
    }
  } else {
    form += fmt::format("&{}={}", name, percent_encode(text_of(value)));
  }
}

}  // namespace

Answer<json::value> OwnClient::sqs(std::string_view action, const json::object& members) const {
  return call_json(fmt::format("AmazonSQS.{}", action), members);
}

Answer<json::value> OwnClient::cloudwatch(std::string_view action, const json::object& members) const {
  return call_json(fmt::format("GraniteServiceVersion20100801.{}", action), members);
}

Answer<json::value> OwnClient::lambda(std::string_view method, std::string target, const json::object& members) const {
  return exchange(request_of(method, std::move(target), json::serialize(members)));
}

Answer<json::value> OwnClient::sns(std::string_view action, const json::object& members) const {
  std::string form = fmt::format("Version=2010-03-31&Action={}", action);
  for (const auto& member : members) add_to_form(form, member.key(), member.value());
  http::Request request = request_of("POST", "/", std::move(form));
  request.add_header("accept", "application/json");
  const auto reply = exchange(std::move(request));
  NIXIE_TRY(reply);
  return value_at(*reply, fmt::format("/{0}Response/{0}Result", action));
}

Answer<json::value> OwnClient::call_json(std::string_view target, const json::object& members) const {
  http::Request request = request_of("POST", "/", json::serialize(members));
  request.add_header("x-amz-target", target);
  return exchange(std::move(request));
}

Answer<json::value> OwnClient::exchange(http::Request request) const {
  // A request's region is that of its signature's scope.
  request.add_header("authorization", fmt::format("AWS4-HMAC-SHA256 Credential=///{}//aws4_request", region_));
  request.loop = &loop_;
  request.abandoned = std::make_shared<const std::atomic<bool>>(false);
  std::promise<http::Response> promise;
  auto future = promise.get_future();
  loop_.post([this, &request, promise = std::move(promise)]() mutable {
    front_.handle_own(request, [promise = std::move(promise)](http::Response response) mutable {
      promise.set_value(std::move(response));
    });
  });
  const http::Response response = future.get();
  json::error_code ignored;
  json::value body = json::parse(response.body, ignored);
  if (response.status < 300) return body;
  for (const char* pointer : {"/message", "/ErrorResponse/Error/Message"}) {
    if (const json::value message = value_at(body, pointer); message.is_string())
      return std::unexpected(Refusal{response.status, text_of(message)});
  }
  return std::unexpected(Refusal{response.status, response.body});
}

}  // namespace nixie::resources
