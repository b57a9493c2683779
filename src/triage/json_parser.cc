#include "triage/json_parser.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/log.h"

namespace nixie::triage {
namespace {

constexpr std::size_t max_parse_depth = 100;

simdjson::simdjson_result<simdjson::dom::element> parse_strictly(std::string_view text) {
  thread_local simdjson::dom::parser parser = [] {
    simdjson::dom::parser made;
    invariant(made.allocate(4096, max_parse_depth + 1) == simdjson::SUCCESS);
    return made;
  }();
  return parser.parse(text.data(), text.size());
}

// Debian 13's simdjson has a code of its own for a huge integer, which Debian 12's lacks.
template <class Code>
bool is_about_a_number(Code error) {
  if constexpr (requires { Code::BIGINT_ERROR; }) {
    if (error == Code::BIGINT_ERROR) return true;
  }
  return error == Code::NUMBER_ERROR;
}

}  // namespace

std::optional<simdjson::dom::element> parse_json(std::string_view text) {
  if (text.empty()) return std::nullopt;
  simdjson::dom::element root;
  const simdjson::error_code error = parse_strictly(text).get(root);
  if (error == simdjson::SUCCESS) return root;
  // simdjson refuses integers beyond 64 bits, which Boost.JSON rounds.
  return is_about_a_number(error) ? parse_json_without_repeats(text) : std::nullopt;
}

std::optional<simdjson::dom::element> parse_json_without_repeats(std::string_view text) {
  boost::json::error_code error;
  boost::json::parse_options options;
  options.max_depth = max_parse_depth + 1;
  const boost::json::value value = boost::json::parse(text, error, {}, options);
  simdjson::dom::element root;
  if (error || parse_strictly(boost::json::serialize(value)).get(root) != simdjson::SUCCESS) return std::nullopt;
  return root;
}

}  // namespace nixie::triage
