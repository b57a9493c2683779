#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "aws/error.h"

namespace nixie::aws {

// A parsed request, of whichever protocol.
struct Node {
  enum class Kind : std::uint8_t {
    null,
    text,
    integer,
    other,  // a bool, a fraction, or an integer past 63 bits
    list,
    structure,
    query,  // text, or a part of dotted names: the Query protocol has no types
  };

  Kind kind = Kind::null;
  std::string_view name;
  std::string_view text;
  std::int64_t integer = 0;
  std::vector<Node> children;

  // Null if it is absent or null.
  [[nodiscard]] const Node* member(std::string_view wanted) const;
};

inline constexpr std::size_t max_json_depth = 32;
inline constexpr std::size_t max_json_values = 100'000;
inline constexpr std::size_t max_query_parameters = 2'000;
inline constexpr std::size_t max_query_depth = 12;

// Its text lives until this thread's next call. An empty body is an empty structure.
[[nodiscard]] Result<Node> parse_json(const std::string& body);

// The parameters of a query string, a form, or both.
class QueryDocument {
 public:
  // A later value of a parameter replaces an earlier one.
  [[nodiscard]] Result<> add(std::string_view form);

  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] std::string_view text(std::string_view name) const;

 private:
  Node root_{.kind = Node::Kind::query};
  std::deque<std::string> decoded_;
};

}  // namespace nixie::aws
