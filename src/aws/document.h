#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "aws/error.h"

namespace nixie::aws {

// A parsed request, of whichever protocol.
struct Node {
  enum class Kind : std::uint8_t {
    null,
    text,
    integer,
    real,     // a fraction, or an integer past 63 bits
    boolean,  // in `integer`
    bytes,    // in `text`
    list,
    structure,
    query,  // text, or a part of dotted names: the Query protocol has no types
  };

  Kind kind = Kind::null;
  std::string_view name;
  std::string_view text;
  std::int64_t integer = 0;
  double real = 0;
  std::vector<Node> children;

  // Null if it is absent or null.
  [[nodiscard]] const Node* member(std::string_view wanted) const;
};

// The first two hold for CBOR too.
inline constexpr std::size_t max_json_depth = 32;
inline constexpr std::size_t max_json_values = 100'000;
inline constexpr std::size_t max_query_parameters = 20'000;
inline constexpr std::size_t max_query_depth = 12;

[[nodiscard]] std::unexpected<Error> bad_body(std::string_view reason);

struct JsonDocument : Node {
  std::shared_ptr<const void> own_parser;  // of a body so large that its thread should not keep the memory
};

// Its text lives no longer than the result, nor past this thread's next call. An empty body is an empty structure.
[[nodiscard]] Result<JsonDocument> parse_json(const std::string& body);

// The parameters of a query string, a form, or both.
class QueryDocument {
 public:
  // A later value of a parameter replaces an earlier one.
  [[nodiscard]] Result<> add(std::string_view form);

  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] std::string_view text(std::string_view name) const;

 private:
  // The child that `path` names by its last part, made if there is none.
  [[nodiscard]] Node& child_of(Node& parent, std::string_view path, std::string_view part);

  Node root_{.kind = Node::Kind::query};
  std::deque<std::string> decoded_;
  std::unordered_map<std::string_view, std::size_t> places_;  // by path, of children past their parent's first few
};

class CborDocument {
 public:
  // `body` must outlive the document. An empty one is an empty structure.
  [[nodiscard]] Result<> parse(std::string_view body);

  [[nodiscard]] const Node& root() const { return root_; }

 private:
  Node root_{.kind = Node::Kind::structure};
  std::deque<std::string> joined_;  // strings that came in pieces
};

}  // namespace nixie::aws
