#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "api/services.h"
#include "http/exchange.h"

namespace nixie::api {

enum class Format { json, cbor, xml, query_json };

[[nodiscard]] Format format_of(const http::Request& request);

// A response in the making. Its writer points into it, so it stays where it is.
struct Draft {
  Draft(Format chosen, const Service& service);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  // The Query protocol's outermost element.
  void begin_envelope(const std::string& name, std::string_view xml_namespace);

  Format format;
  std::string request_id;
  http::Response response;
  std::unique_ptr<aws::Writer> writer;
};

[[nodiscard]] http::Response write_error(const http::Request& request, const Service& service, const aws::Error& error);

[[nodiscard]] aws::Error invalid_action(std::string_view action);

}  // namespace nixie::api
