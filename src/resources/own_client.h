#pragma once

#include <expected>
#include <string>

#include <boost/json/value.hpp>

#include "api/front/front.h"
#include "base/json.h"

namespace nixie::resources {

namespace json = boost::json;

struct Refusal {
  int status = 0;
  std::string message;
};

template <class T = void>
using Answer = std::expected<T, Refusal>;

// Calls the server's own actions in one region, and waits for each reply. Thread-safe.
class OwnClient {
 public:
  OwnClient(const api::Front& front, Executor& loop, std::string region)
      : front_(front), loop_(loop), region_(std::move(region)) {}

  [[nodiscard]] Answer<json::value> sqs(std::string_view action, const json::object& members) const;
  [[nodiscard]] Answer<json::value> cloudwatch(std::string_view action, const json::object& members) const;
  [[nodiscard]] Answer<json::value> lambda(std::string_view method, std::string target,
                                           const json::object& members = {}) const;

  // Members are text, maps of text, or lists of flat structures. Gives the action's result, or null if it has none.
  [[nodiscard]] Answer<json::value> sns(std::string_view action, const json::object& members) const;

 private:
  [[nodiscard]] Answer<json::value> call_json(std::string_view target, const json::object& members) const;
  [[nodiscard]] Answer<json::value> exchange(http::Request request) const;

  const api::Front& front_;
  Executor& loop_;
  std::string region_;
};

}  // namespace nixie::resources
