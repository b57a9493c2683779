#include "redrive/jq/expression.h"

#include <optional>

#include "aws/error.h"
#include "base/text.h"
#include "redrive/jq/document.h"
#include "triage/document.h"
#include "triage/predicate.h"

namespace nixie::redrive {
namespace {

// Redefines each function that would see a stand-in's value and not its digits. `input` gives JqDocument::stand_ins().
// libjq compiles operators and string interpolation into calls of _plus, format and so on, so they follow.
// Errors are raised from arrays, because libjq 1.6 leaks the key of an object that it is going through.
constexpr std::string_view prelude = R"jq(
def __digits: input.digits;
def __literals: input.literals;
def input: error("there is no other input");
def inputs: empty;
def __big: type == "number" and length >= 9007199254740992;
def __small: if __big then error("jq would round an integer of 2^53 or more here") else . end;
def __tojson: tojson;
def __format(f): format(f);
def __join(s): join(s);
def tojson:
  if __digits == null then __tojson
  elif type == "array" then "[" + (map(tojson) | __join(",")) + "]"
  elif type == "object" then "{" + ([to_entries[] | (.key | __tojson) + ":" + (.value | tojson)] | __join(",")) + "}"
  elif __big and __digits[length | __tojson] then (if . < 0 then "-" else "" end) + __digits[length | __tojson]
  else __tojson end;
def tostring: if type == "string" then . else tojson end;
def __spelled: map(if __big then tojson else . end);
def join(s): __spelled | __join(s);
def format(f):
  if f == "json" then tojson
  elif type == "array" and (f == "csv" or f == "tsv" or f == "sh") then __spelled | __format(f)
  else tostring | __format(f) end;
def __tonumber: tonumber;
def tonumber: if type == "number" then . else __tonumber | __small end;
def __fromjson: fromjson;
def fromjson: __fromjson | ([..] | map(__small) | empty), .;
def __add: add;
def add: map(__small) | __add | __small;
def __plus(a; b): a + b;
def __minus(a; b): a - b;
def __multiply(a; b): a * b;
def __divide(a; b): a / b;
def __mod(a; b): a % b;
def _plus(a; b): __plus(a | __small; b | __small) | __small;
def _minus(a; b): __minus(a | __small; b | __small) | __small;
def _multiply(a; b): __multiply(a | __small; b | __small) | __small;
def _divide(a; b): __divide(a | __small; b | __small);
def _mod(a; b): __mod(a | __small; b | __small);
)jq";

std::string text_of(const JqValue& message) {
  return message.kind() == JV_KIND_STRING ? std::string(message.string()) : message.json();
}

}  // namespace

struct Expression::State {
  std::unique_ptr<jq_state, decltype([](jq_state* owned) { jq_teardown(&owned); })> jq{jq_init()};
  ExpressionText text;
  std::optional<triage::Predicate> predicate;
  std::optional<JqDocument> document;
  std::string first_error;

  bool compile(const std::string& program) {
    first_error.clear();
    const auto on_error = [](void* state, jv message) {
      std::string& error = static_cast<State*>(state)->first_error;
      const std::string text = text_of(message);
      if (error.empty()) error = text.substr(0, text.find(" at <top-level>"));
    };
    jq_set_error_cb(jq.get(), on_error, this);
    const auto on_input = [](jq_state*, void* state) {
      return static_cast<State*>(state)->document->stand_ins().copy();
    };
    jq_set_input_cb(jq.get(), on_input, this);
    // libjq 1.6 leaves this unset, and calls it for `debug`.
    jq_set_debug_cb(jq.get(), [](void*, jv value) { jv_free(value); }, nullptr);
    return jq_compile(jq.get(), program.c_str()) != 0;
  }

  void start(std::string_view json, const Needs& needs) {
    jq_start(jq.get(), document.emplace(json, needs, text.literals).value().copy(), 0);
  }

  // An invalid value after the last.
  [[nodiscard]] Fallible<JqValue> next() const {
    JqValue result = jq_next(jq.get());
    if (result.kind() != JV_KIND_INVALID || jv_invalid_has_msg(result.copy()) == 0) return result;
    return failure("{}", aws::excerpt(text_of(jv_invalid_get_msg(result.release()))));
  }
};

Expression::Expression() : state_(std::make_unique<State>()) {}
Expression::~Expression() = default;

Fallible<std::shared_ptr<Expression>> Expression::compile(const std::string& text) {
  auto expression = std::make_shared<Expression>();
  State& state = *expression->state_;
  state.text = scan_expression(text);
  state.predicate = triage::Predicate::parse(text);
  if (state.compile(fmt::format("{}({}\n)", prelude, state.text.program))) return expression;
  // Without the prelude, the error speaks only of what the user wrote.
  std::string_view error = state.compile(text) ? std::string_view("it is not an expression") : state.first_error;
  if (constexpr std::string_view label = "jq: error: "; error.starts_with(label)) error.remove_prefix(label.size());
  if (state.text.has_foreign_sign)
    return failure("it has a curly quote, a no-break space or another sign that is not ASCII");
  return failure("{}{}", error, error.ends_with("/0 is not defined") ? "; a text needs double quotes" : "");
}

Fallible<> Expression::check_as_selection() const {
  if (state_->text.assigns) return failure("assigns with =, which would select every message; compare with ==");
  // With a function in it, a path may start from something other than the message.
  if (state_->text.needs.all) return {};
  for (const Needs& member : state_->text.needs.members) {
    if (std::ranges::count(triage::document_fields, member.name) > 0) continue;
    const bool is_field = std::ranges::count(triage::document_fields, to_lower(member.name)) > 0;
    return failure("reads .{}, which no message has; did you mean .{}?", member.name,
                   is_field ? to_lower(member.name) : "body." + member.name);
  }
  return {};
}

Fallible<bool> Expression::selects(std::string_view document) {
  state_->start(document, state_->text.needs);
  while (true) {
    auto result = state_->next();
    NIXIE_TRY(result);
    if (result->kind() != JV_KIND_FALSE && result->kind() != JV_KIND_NULL) return result->kind() != JV_KIND_INVALID;
  }
}

Fallible<bool> Expression::selects(const triage::DeadLetter& letter) {
  const std::optional<bool> decided = state_->predicate ? state_->predicate->selects(letter) : std::nullopt;
  return decided ? *decided : selects(triage::document_of(letter));
}

bool Expression::is_predicate() const {
  return state_->predicate.has_value();
}

Fallible<std::string> Expression::rewrite(std::string_view document) {
  state_->start(document, {.all = true});
  auto result = state_->next();
  NIXIE_TRY(result);
  if (result->kind() == JV_KIND_INVALID) return failure("it gives no result");
  auto second = state_->next();
  NIXIE_TRY(second);
  if (second->kind() != JV_KIND_INVALID) return failure("it gives more than one result");
  return state_->document->write(*result);
}

}  // namespace nixie::redrive
