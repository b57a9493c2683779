#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pugixml.hpp>

#include "client/connection.h"

// The Query protocol, in which SNS and CloudWatch are called: a form goes out and XML comes back.
namespace nixie::client {

using Parameters = std::vector<std::pair<std::string, std::string>>;

// Is given the reply's <ActionResult> element, which is empty for an action that has none.
using ResultReader = std::function<void(pugi::xml_node result)>;

struct Query {
  Api api;
  std::string action;
  std::string region;
  std::string resource;  // for error messages
  Parameters parameters;

  [[nodiscard]] Call call() const;
};

// Fails if the reply is not that of the action.
[[nodiscard]] Called<void> read_result(const Reply& reply, const std::string& action, const ResultReader& read);

// Waits for the reply, and for each further page that it names.
[[nodiscard]] Called<void> ask(Connection& connection, const Query& query, const ResultReader& read = {});

}  // namespace nixie::client
