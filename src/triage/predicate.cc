#include "triage/predicate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <forward_list>
#include <utility>

#include "base/text.h"
#include "triage/marks.h"
#include "triage/opened_letter.h"
#include "triage/predicate_parser.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

// Without a limit, a run could cost the product of the expression's size and the letter's.
constexpr std::int64_t base_steps = 100'000;
constexpr std::int64_t steps_per_byte = 64;

// One run over one letter, whose document is never built: its parts are made as they are asked for.
class Evaluation {
  using Node = PredicateNode;
  using Kind = Node::Kind;

  struct Value {
    enum class Part : std::uint8_t { other, document, attributes };

    JqScalar scalar;
    std::string_view text;
    simdjson::dom::element json;  // of an array or object in the body
    Part part = Part::other;

    [[nodiscard]] bool is(JqType type) const { return scalar.type == type; }
    [[nodiscard]] bool is_true() const { return !is(JqType::null) && (!is(JqType::boolean) || scalar.number != 0); }
  };

  // Empty for an error.
  using Result = std::optional<Value>;

 public:
  explicit Evaluation(const DeadLetter& letter) : opened_(letter) {
    std::int64_t bytes = std::ssize(letter.body) + std::ssize(letter.error);
    for (const aws::MessageAttribute& attribute : letter.attributes) bytes += std::ssize(attribute.value);
    steps_left_ = base_steps + steps_per_byte * bytes;
  }

  std::optional<bool> selects(const Node& root) {
    const auto verdict = holds(root, {.scalar = {JqType::object}, .part = Value::Part::document});
    return steps_left_ < 0 ? std::nullopt : verdict;
  }

 private:
  static Value number(std::int64_t value) { return {{JqType::number, static_cast<long double>(value)}}; }
  static Value string(std::string_view text) { return {{JqType::string}, text}; }
  static Result boolean(std::optional<bool> truth) {
    return truth ? Result(Value{{JqType::boolean, *truth ? 1.0L : 0.0L}}) : std::nullopt;
  }
  static Value value_of(simdjson::dom::element json) {
    return {scalar_of(json), json.is_string() ? json.get_string().value_unsafe() : "", json};
  }

  Value kept(std::string text) {
    steps_left_ -= std::ssize(text);
    return string(texts_.emplace_front(std::move(text)));
  }

  Value repaired(std::string_view text) {
    steps_left_ -= std::ssize(text) / 64;
    return is_utf8(text) ? string(text) : kept(as_utf8(text));
  }

  Value text_or_null(std::string_view text) { return text.empty() ? Value() : repaired(text); }

  Value body() {
    if (!body_) {
      const auto json = parse_json(opened_.payload());
      body_ = json ? value_of(*json) : repaired(opened_.payload());
    }
    return *body_;
  }

  std::optional<Value> document_member(std::string_view name) {
    const DeadLetter& letter = opened_.letter();
    if (name == "body") return body();
    if (name == "error") return text_or_null(opened_.error());
    if (name == "source") return text_or_null(letter.source);
    if (name == "group") return text_or_null(letter.group);
    if (name == "attributes") return Value{.scalar = {JqType::object}, .part = Value::Part::attributes};
    if (name == "id") return repaired(letter.id);
    if (name == "receives") return number(letter.receives);
    if (name == "sent") return letter.sent ? number(epoch_millis(*letter.sent)) : Value();
    return std::nullopt;
  }

  // Empty if the object has none. Of several with one name, jq keeps the last.
  std::optional<Value> member(const Value& object, std::string_view name) {
    if (object.part == Value::Part::document) return document_member(name);
    std::optional<Value> found;
    if (object.part == Value::Part::attributes) {
      for (const aws::MessageAttribute& attribute : opened_.letter().attributes) {
        if (attribute.name != name) continue;
        found = attribute.is_binary() ? kept(attribute_text(attribute)) : repaired(attribute.value);
      }
      return found;
    }
    const simdjson::dom::object members = object.json.get_object().value_unsafe();
    for (const auto [key, value] : members) {
      --steps_left_;
      if (key == name) found = value_of(value);
    }
    return found;
  }

  static std::optional<bool> compare(const Value& left, std::string_view operation, const Value& right) {
    constexpr long double first_inexact = 9007199254740992.0L;
    const auto key = [](const Value& value) { return std::tuple(value.scalar.type, value.scalar.number, value.text); };
    const bool both_big = std::min(std::abs(left.scalar.number), std::abs(right.scalar.number)) >= first_inexact;
    if (both_big && (left.scalar.rounded || right.scalar.rounded)) return std::nullopt;
    if (key(left) == key(right)) return operation != "!=" && operation.ends_with('=');
    return operation == "!=" || operation.starts_with(key(left) < key(right) ? '<' : '>');
  }

  std::optional<bool> holds(const Node& node, const Value& input) {
    const Result result = evaluate(node, input);
    return result ? std::optional(result->is_true()) : std::nullopt;
  }

  // `steps` ends with the condition.
  std::optional<bool> any(std::span<const Node> steps, const Value& input) {
    if (--steps_left_ < 0) return std::nullopt;
    const Node& step = steps.front();
    if (steps.size() == 1) return holds(step, input);
    steps = steps.subspan(1);
    if (step.kind == Kind::objects) return input.is(JqType::object) ? any(steps, input) : false;
    if (step.kind == Kind::member_if_present) {
      if (!input.is(JqType::object)) return std::nullopt;
      const std::optional<Value> found = member(input, step.text);
      return found ? any(steps, *found) : false;
    }
    if (step.kind != Kind::elements && step.kind != Kind::leading_element) {
      const Result next = evaluate(step, input);
      return next ? any(steps, *next) : std::nullopt;
    }
    if (!input.is(JqType::array) || input.scalar.number == 0) return false;
    const simdjson::dom::array elements = input.json.get_array().value_unsafe();
    for (const simdjson::dom::element element : elements) {
      const std::optional<bool> found = any(steps, value_of(element));
      if (found != false || step.kind == Kind::leading_element) return found;
    }
    return false;
  }

  Result evaluate(const Node& node, const Value& input) {
    constexpr std::array<std::string_view, 6> type_names{"null", "boolean", "number", "string", "array", "object"};
    if (--steps_left_ < 0) return std::nullopt;
    switch (node.kind) {
      case Kind::pipe: {
        Result result = input;
        for (const Node& step : node.operands) result = result ? evaluate(step, *result) : std::nullopt;
        return result;
      }
      case Kind::member:
        if (input.is(JqType::object)) return member(input, node.text).value_or(Value());
        return input.is(JqType::null) ? Result(input) : std::nullopt;
      case Kind::first_element:
        if (!input.is(JqType::array) && !input.is(JqType::null)) return std::nullopt;
        return input.scalar.number == 0 ? Value() : value_of(input.json.at(0).value_unsafe());
      case Kind::or_null:
        return evaluate(node.operands.front(), input).value_or(Value());
      case Kind::constant:
        return Value{node.scalar, node.text};
      case Kind::all_of:
      case Kind::one_of: {
        const bool undecided = node.kind == Kind::all_of;
        for (const Node& operand : node.operands) {
          if (const std::optional<bool> truth = holds(operand, input); truth != undecided) return boolean(truth);
        }
        return boolean(undecided);
      }
      case Kind::compare: {
        const Result left = evaluate(node.operands.front(), input);
        const Node& right = node.operands.back();
        return left ? boolean(compare(*left, node.text, {right.scalar, right.text})) : std::nullopt;
      }
      case Kind::negation:
        return boolean(!input.is_true());
      case Kind::type:
        return string(type_names.at(std::to_underlying(input.scalar.type)));
      case Kind::has:
        return input.is(JqType::object) ? boolean(member(input, node.text).has_value()) : std::nullopt;
      case Kind::any:
        return boolean(any(node.operands, input));
      default:
        return input.is(JqType::string) ? of_string(node, input.text) : std::nullopt;
    }
  }

  Result of_string(const Node& node, std::string_view text) {
    if (node.kind == Kind::byte_length) return number(std::ssize(text));
    if (node.kind == Kind::has_mark) {
      steps_left_ -= std::ssize(text);
      return boolean((marks_in(text) >> node.mark & 1) != 0);
    }
    return boolean(node.kind == Kind::test ? node.regex.matches(text, steps_left_) : text.starts_with(node.text));
  }

  OpenedLetter opened_;
  std::int64_t steps_left_;
  std::optional<Value> body_;
  std::forward_list<std::string> texts_;
};

}  // namespace

std::optional<Predicate> Predicate::parse(std::string_view expression) {
  auto root = expression.size() <= max_bytes ? parse_predicate(expression) : std::nullopt;
  if (!root) return std::nullopt;
  return Predicate(std::make_shared<PredicateNode>(std::move(*root)));
}

std::optional<bool> Predicate::selects(const DeadLetter& letter) const {
  return Evaluation(letter).selects(*root_);
}

}  // namespace nixie::triage
