#include "client/query.h"

#include "base/encoding.h"
#include "client/xml.h"

namespace nixie::client {

Call Query::call() const {
  std::string form = fmt::format("Action={}&Version={}", action, api == Api::sns ? "2010-03-31" : "2010-08-01");
  for (const auto& [name, value] : parameters) form += fmt::format("&{}={}", name, percent_encode(value));
  return {.target = action, .region = region, .resource = resource, .body = std::move(form), .api = api};
}

Called<void> read_result(const Reply& reply, const std::string& action, const ResultReader& read) {
  const pugi::xml_document xml = parse_xml(reply.text);
  const pugi::xml_node response = xml.child((action + "Response").c_str());
  if (response.empty()) return malformed(fmt::format("it is not that of {}", action));
  read(response.child((action + "Result").c_str()));
  return {};
}

Called<void> ask(Connection& connection, const Query& query, const ResultReader& read) {
  std::string token;
  do {
    Query page = query;
    if (!token.empty()) page.parameters.emplace_back("NextToken", token);
    NIXIE_TRY(connection.call_and_wait<void>(page.call(), [&](const Reply& reply) {
      return read_result(reply, query.action, [&](pugi::xml_node result) {
        token = result.child_value("NextToken");
        if (read) read(result);
      });
    }));
  } while (!token.empty());
  return {};
}

}  // namespace nixie::client
