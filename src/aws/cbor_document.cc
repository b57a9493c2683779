#include <algorithm>
#include <limits>

#include <cbor.h>

#include "aws/document.h"
#include "base/text.h"

namespace nixie::aws {
namespace {

// One head of the input. libcbor's own tree is not used, because it allocates what a head claims, to any depth.
struct CborToken {
  enum class Role { value, tag, end };

  Role role = Role::value;
  Node node;
  std::optional<std::uint64_t> length = 0;  // of a list or structure; empty if it, or a string, runs to an end mark
};

template <Node::Kind Kind>
void take_string(void* token, cbor_data bytes, auto size) {
  static_cast<CborToken*>(token)->node = {.kind = Kind, .text = {reinterpret_cast<const char*>(bytes), size}};
}

template <Node::Kind Kind>
void take_sized(void* token, auto length) {
  *static_cast<CborToken*>(token) = {.node = {.kind = Kind}, .length = length};
}

template <Node::Kind Kind>
void take_unsized(void* token) {
  take_sized<Kind>(token, std::nullopt);
}

void take_real(void* token, auto value) {
  static_cast<CborToken*>(token)->node = {.kind = Node::Kind::real, .real = static_cast<double>(value)};
}

template <bool Negative>
void take_integer(void* token, auto magnitude) {
  if (std::cmp_greater(magnitude, std::numeric_limits<std::int64_t>::max()))
    return take_real(token, Negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude));
  const auto value = static_cast<std::int64_t>(magnitude);
  static_cast<CborToken*>(token)->node = {.kind = Node::Kind::integer, .integer = Negative ? -1 - value : value};
}

cbor_callbacks make_token_callbacks() {
  using enum Node::Kind;
  cbor_callbacks take = cbor_empty_callbacks;
  take.uint8 = take_integer<false>;
  take.uint16 = take_integer<false>;
  take.uint32 = take_integer<false>;
  take.uint64 = take_integer<false>;
  take.negint8 = take_integer<true>;
  take.negint16 = take_integer<true>;
  take.negint32 = take_integer<true>;
  take.negint64 = take_integer<true>;
  take.float2 = take_real;
  take.float4 = take_real;
  take.float8 = take_real;
  take.string = take_string<text>;
  take.string_start = take_unsized<text>;
  take.byte_string = take_string<bytes>;
  take.byte_string_start = take_unsized<bytes>;
  take.array_start = take_sized<list>;
  take.indef_array_start = take_unsized<list>;
  take.map_start = take_sized<structure>;
  take.indef_map_start = take_unsized<structure>;
  take.boolean = [](void* token, bool value) {
    static_cast<CborToken*>(token)->node = {.kind = boolean, .integer = value ? 1 : 0};
  };
  take.tag = [](void* token, std::uint64_t) { static_cast<CborToken*>(token)->role = CborToken::Role::tag; };
  take.indef_break = [](void* token) { static_cast<CborToken*>(token)->role = CborToken::Role::end; };
  return take;
}

class CborParser {
 public:
  CborParser(std::string_view input, std::deque<std::string>& joined) : rest_(input), joined_(joined) {}

  Result<Node> document() {
    auto root = value(next(), 0);
    if (root && (root->kind != Node::Kind::structure || !rest_.empty())) return bad_body("it must be one CBOR map.");
    return root;
  }

 private:
  // Tags are passed over: a field's type says whether its number is a time.
  Result<CborToken> next() {
    static const cbor_callbacks callbacks = make_token_callbacks();
    while (true) {
      CborToken token;
      const auto* bytes = reinterpret_cast<cbor_data>(rest_.data());
      if (rest_.empty()) return bad_body("the CBOR is cut short.");
      const cbor_decoder_result result = cbor_stream_decode(bytes, rest_.size(), &callbacks, &token);
      if (result.status != CBOR_DECODER_FINISHED) return bad_body("the CBOR is malformed or cut short.");
      rest_.remove_prefix(result.read);
      if (token.role != CborToken::Role::tag) return token;
    }
  }

  Result<Node> value(Result<CborToken> head, std::size_t depth) {
    NIXIE_TRY(head);
    if (head->role == CborToken::Role::end) return bad_body("the CBOR has a stray end mark.");
    if (depth > max_json_depth) return bad_body(fmt::format("it is nested more than {} deep.", max_json_depth));
    if (++values_ > max_json_values) return bad_body(fmt::format("it has more than {} values.", max_json_values));
    Node& node = head->node;
    for (std::uint64_t read = 0; read != head->length; ++read) {
      auto token = next();
      if (!head->length && token && token->role == CborToken::Role::end) break;
      auto child = value(std::move(token), depth + 1);
      NIXIE_TRY(child);
      if (node.kind == Node::Kind::structure) {
        if (child->kind != Node::Kind::text) return bad_body("a CBOR map's keys must be text.");
        const std::string_view key = child->text;
        --values_;
        child = value(next(), depth + 1);
        NIXIE_TRY(child);
        child->name = key;
      }
      node.children.push_back(std::move(*child));
    }
    if (node.kind == Node::Kind::text || node.kind == Node::Kind::bytes) NIXIE_TRY(join_pieces(node));
    return std::move(node);
  }

  Result<> join_pieces(Node& string) {
    if (!string.children.empty()) {
      std::string& whole = joined_.emplace_back();
      for (const Node& piece : string.children) {
        if (piece.kind != string.kind || !piece.children.empty()) return bad_body("a CBOR string has a foreign piece.");
        whole += piece.text;
      }
      string.text = whole;
    }
    if (string.kind == Node::Kind::text && !is_utf8(string.text)) return bad_body("a CBOR text is not UTF-8.");
    return {};
  }

  std::string_view rest_;
  std::deque<std::string>& joined_;
  std::size_t values_ = 0;  // as in JSON, keys are not among them
};

}  // namespace

Result<> CborDocument::parse(std::string_view body) {
  if (body.empty()) return {};
  auto root = CborParser(body, joined_).document();
  NIXIE_TRY(root);
  root_ = std::move(*root);
  return {};
}

}  // namespace nixie::aws
