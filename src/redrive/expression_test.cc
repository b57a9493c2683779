#include "redrive/jq/expression.h"

#include <random>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "redrive/edit.h"
#include "redrive/jq/expression_text.h"
#include "triage/document.h"
#include "triage/predicate.h"

namespace nixie::redrive {
namespace {

std::string selection(const std::string& where, std::string_view document) {
  const auto selected = Expression::compile(where).value()->selects(document);
  return selected ? fmt::format("{}", *selected) : "error";
}

std::string rewritten(const std::string& edit, std::string_view document) {
  return Expression::compile(edit).value()->rewrite(document).value_or("error");
}

Letter edited(const std::string& edit, client::Message message) {
  Letter letter{.message = std::move(message)};
  if (!apply_edit(*Expression::compile(edit).value(), letter)) letter.key = "error";
  return letter;
}

RC_GTEST_PROP(Expression, NeighbouringIntegersCompareAndPrintExactly, ()) {
  static const auto compare = Expression::compile(R"jq([.a == .b, .a < .b, .a == 9007199254740993, "\(.b)", .a])jq");
  const std::int64_t base = *rc::gen::element<std::int64_t>(9007199254740992, -9007199254740992, INT64_MAX - 4);
  const std::int64_t a = base + *rc::gen::inRange(-3, 4);
  const std::int64_t b = base + *rc::gen::inRange(-3, 4);
  RC_ASSERT((*compare)->rewrite(fmt::format(R"({{"a":{},"b":{}}})", a, b)).value() ==
            fmt::format(R"([{},{},{},"{}",{}])", a == b, a < b, a == 9007199254740993, b, a));
}

TEST(Predicate, DecidesAsJqDoesOrNotAtAll) {
  const std::vector<std::string> values{"null",
                                        "true",
                                        "false",
                                        "0",
                                        "-1.5",
                                        "1e0",
                                        "1",
                                        R"("")",
                                        R"("a\u0062")",
                                        R"("{")",
                                        R"("id a-1.2 x")",
                                        "[]",
                                        "{}",
                                        "[null]",
                                        R"([{"a":1},{"b":null}])",
                                        R"({"a":1,"a":null})",
                                        "9007199254740992",
                                        "9007199254740993",
                                        "9007199254740993.0",
                                        "18446744073709551617"};
  std::vector<std::string> bodies{"text", "[1]", ""};
  for (const std::string& value : values) bodies.push_back(fmt::format(R"({{"a":{},"c d":[{}]}})", value, value));
  const aws::MessageAttributes attributes{{"k", "String", "ab"}, {"raw", "Binary", "\xff"}};
  for (const char* where :
       {".body.a == null",
        ".body.a != 1",
        ".body.a < 0",
        ".body.a >= 1",
        ".body.a",
        ".body.a.a == null",
        R"(.body.a == "ab" or .body["c d"][0] == [] and .source == "q")",
        ".body.a == 9007199254740993",
        ".body.a > 9007199254740992",
        "(try .body.a[0].a catch null) == 1",
        ".body.a == false | not",
        R"(.body.a | type == "string" and utf8bytelength > 1)",
        R"(.body.a | has("a"))",
        ".body == []",
        R"(.body.a | startswith("{"))",
        R"(.body.a | test("\\Aid [^ ]*\\.[0-9]+ x\\z"))",
        R"(any(.body | objects | select(has("a"))["a"] | arrays[]; . == null))",
        R"(any(.body["c d"] | arrays[:1][] | .a; . == 1))",
        ".group == null and .sent == null and .receives <= 2",
        R"(.attributes.k == "ab" and .attributes.raw == "/w==" and (.attributes | has("x") | not))"}) {
    const auto predicate = triage::Predicate::parse(where);
    ASSERT_TRUE(predicate) << where;
    const auto jq = Expression::compile(where).value();
    int decided = 0;
    for (const std::string& body : bodies) {
      const triage::DeadLetter letter{.body = body, .attributes = attributes, .source = "q", .receives = 2};
      const std::optional<bool> quick = predicate->selects(letter);
      if (!quick) continue;
      ++decided;
      const auto slow = jq->selects(triage::document_of(letter));
      EXPECT_TRUE(slow && *slow == *quick) << where << " on " << body;
    }
    EXPECT_GT(decided, 1) << where;
  }
}

TEST(Predicate, RefusesWhatCouldLoopOrBeMisread) {
  const std::string deep = std::string(100'000, '(') + "true" + std::string(100'000, ')');
  for (const char* where : {"", "repeat(.)", "..", ".a, .b", ".a |= 1", ".a = 1", ".a[]", ".a? == 1", ".a == .b",
                            R"(.a == "\(.b)x")", R"(.a | test("(a+)+"))", R"(.a < "b")", ".a == 1 + 1", ".a == 1 # c",
                            ".a andtrue", ".a == 1 == true", "\"", deep.c_str()}) {
    EXPECT_FALSE(triage::Predicate::parse(where)) << std::string_view(where).substr(0, 40);
  }
}

TEST(Expression, ABigIntegerIsKeptByAllThatSpellsIt) {
  constexpr std::string_view document = R"({"id":18446744073709551615})";
  EXPECT_EQ(rewritten(".id |= tostring", document), R"({"id":"18446744073709551615"})");
  EXPECT_EQ(rewritten("tojson", document), R"("{\"id\":18446744073709551615}")");
  EXPECT_EQ(rewritten(R"([.id, -.id] | join(" "))", document), R"("18446744073709551615 -18446744073709551615")");
  EXPECT_EQ(rewritten("@uri \"x\\(.id)\"", document), R"("x18446744073709551615")");
  EXPECT_EQ(rewritten(".id = 18446744073709551614", document), R"({"id":18446744073709551614})");
}

TEST(Expression, WhatWouldRoundFails) {
  for (const char* edit : {".id += 1", ".id % 10", "[.id, 1] | add", ".id | tostring | tonumber", "tojson | fromjson",
                           ".id = .small * 1e15", ".id = pow(3; 40)"}) {
    EXPECT_EQ(rewritten(edit, R"({"id":9007199254740993,"small":11})"), "error") << edit;
  }
  EXPECT_EQ(rewritten(".small += 1", R"({"id":9007199254740993,"small":11})"), R"({"id":9007199254740993,"small":12})");
}

TEST(Expression, UntouchedValuesKeepTheirTextAndOrder) {
  EXPECT_EQ(rewritten(".m = 2", "{\n  \"z\": 1.50,\n  \"m\": 1,\n  \"\\u0061\": [\"\\u00e9\", 1E3, -0.0]\n}"),
            "{\n  \"z\": 1.50,\n  \"m\": 2,\n  \"\\u0061\": [\"\\u00e9\", 1E3, -0.0]\n}");
  EXPECT_EQ(rewritten("del(.[0])", R"([{"p":1.10},{"p":2.20,"s":"\/"},0.12345678901234567890])"),
            R"([{"p":2.20,"s":"\/"},0.12345678901234567890])");
  EXPECT_EQ(rewritten("{outer: .}", R"({"b":1.0,"a":null})"), R"({"outer":{"b":1.0,"a":null}})");
}

TEST(Expression, AnEditNeedsExactlyOneResult) {
  for (const char* edit : {"empty", ".,.", "error", "input", "debug | empty", "halt"})
    EXPECT_EQ(rewritten(edit, "{}"), "error") << edit;
}

TEST(Expression, AResultThatNestsTooDeepFails) {
  EXPECT_EQ(rewritten("reduce range(500) as $i (.; [.])", "{}"), "error");
}

TEST(Expression, PlainPathsNeedOnlyTheirMembers) {
  const Needs needs = scan_expression(R"((.body.mode | test("a|b")) and .body.n > 1)").needs;
  ASSERT_EQ(needs.members.size(), 1);
  EXPECT_FALSE(needs.all || needs.members[0].all);
  EXPECT_EQ(needs.members[0].members.size(), 2);
}

// An expression made of the pieces that could mislead scan_expression().
std::string any_expression(std::mt19937& random, int depth) {
  const std::vector<std::string> terms{
      ".a",  ".a.b", ".a.c?.d", ".k",    ".list[0]", ".list[.k].b", R"(.["a"])", R"(."k")",   ".",   "length",
      "{k}", "1",    R"("#|")", ".a .b", "@json",    "[..]",        ".[]",       ".a[\"b\"]", "null"};
  const std::vector<std::string> forms{
      "{} | {}",           "{}, {}",           "({}) // {}",        "[{}] + [{}]",
      "({}).b, {}",        "{} and {}",        "({}) as $x | {}",   "\"\\({})\\({})\"",
      "(.k |= ({})) | {}", "(.k = ({})) | {}", "({})? # ) \n , {}", "if {} then {} else . end"};
  if (depth == 0 || random() % 4 == 0) return terms[random() % terms.size()];
  const std::string left = any_expression(random, depth - 1);
  const std::string right = any_expression(random, depth - 1);
  return fmt::format(fmt::runtime(forms[random() % forms.size()]), left, right);
}

TEST(Expression, BuildingOnlyWhatIsNeededChangesNoResult) {
  constexpr std::string_view document = R"({"a":{"b":2,"c":{"d":3,"e":4},"f":5},"\u006b":1,"list":[6,{"b":7}],"z":8})";
  std::mt19937 random(1);
  for (int checked = 0; checked < 40;) {
    const std::string expression = fmt::format("[({})?]", any_expression(random, 2));
    if (scan_expression(expression).needs.all) continue;
    // rewrite() builds the whole document.
    EXPECT_EQ(selection(expression + " == " + rewritten(expression, document), document), "true") << expression;
    ++checked;
  }
}

TEST(Edit, AnEnvelopeIsPutBackByteForByte) {
  const auto envelope = [](const char* mode) {
    return fmt::format(R"({{ "Type": "Notification", "MessageId": "1", "TopicArn": "arn:aws:sns:r:1:t", )"
                       R"("Message": "{{\"mode\":\"{}\"}}", "Timestamp": "\u0032" }})",
                       mode);
  };
  EXPECT_EQ(edited(R"(.body.mode = "good")", {.body = envelope("bad")}).message.body, envelope("good"));
}

TEST(Edit, TextStaysTextAndJsonStaysJson) {
  EXPECT_EQ(edited(R"(.body += "!")", {.body = "plain \"text\""}).message.body, "plain \"text\"!");
  EXPECT_EQ(edited(R"(.body += "!")", {.body = "\"json\""}).message.body, "\"json!\"");
  EXPECT_EQ(edited(".body.a = 2", {.body = " {\"a\":1}\n"}).message.body, " {\"a\":2}\n");
  EXPECT_FALSE(edited(".body.a = 1", {.body = "{\"a\":1.0}"}).edited);
}

TEST(Edit, AttributesKeepTheirTypes) {
  const aws::MessageAttributes before{{"n", "Number.int", "1"}, {"raw", "Binary", "\xff"}, {"old", "String", "x"}};
  const aws::MessageAttributes after{{"n", "Number.int", "2"}, {"raw", "Binary", "\xff"}, {"new", "Number", "3"}};
  const std::string edit = R"(.attributes |= (.n = "2" | del(.old) | .new = 3))";
  EXPECT_EQ(edited(edit, {.body = "b", .attributes = before}).message.attributes, after);
}

TEST(Edit, AnEditThatCannotBeSentChangesNothing) {
  for (const char* edit : {".body", ".mode = 1", ".id = 1", "del(.body)", R"(.body = "")", R"(.body = "\u0000")",
                           ".body.a = 2 | .attributes.x = {}"}) {
    const Letter letter = edited(edit, {.body = R"({"a":1})"});
    EXPECT_EQ(letter.key, "error") << edit;
    EXPECT_EQ(letter.message.body, R"({"a":1})") << edit;
  }
}

}  // namespace
}  // namespace nixie::redrive
