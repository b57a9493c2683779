#include "filter/pattern.h"

#include <regex>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace nixie::filter {
namespace {

bool matches(const std::string& pattern, const Document& document) {
  Budget budget;
  return Pattern::parse(pattern).value().matches(document, budget).value();
}

bool matches(const std::string& pattern, const std::string& document) {
  return matches(pattern, Document::from_json(document));
}

// `item` is one item of a key's list, and the others are values of that key.
void expect_split(const std::string& item, std::initializer_list<std::string> in,
                  std::initializer_list<std::string> out) {
  const auto test = [&](const std::string& value) {
    return matches("{\"k\":[" + item + "]}", "{\"k\":" + value + "}");
  };
  for (const auto& value : in) EXPECT_TRUE(test(value)) << item << " on " << value;
  for (const auto& value : out) EXPECT_FALSE(test(value)) << item << " on " << value;
}

TEST(Pattern, ExactValuesKeepTheirTypeAndCase) {
  expect_split(R"("a")", {R"("a")", R"(["b","a"])", R"([["a"]])"}, {R"("A")", R"("ab")", "[]", R"({"a":"a"})"});
  expect_split("301.5", {"301.5", "3.015e2", "301.500"}, {R"("301.5")", "301.50001"});
  expect_split("100", {"100", "1e2", "100.0"}, {"101", "true"});
  expect_split("9007199254740993", {"9007199254740993"}, {"9007199254740992"});
  expect_split("true", {"true"}, {"false", R"("true")", "1"});
  expect_split("null", {"null"}, {R"("")", "0"});
}

TEST(Pattern, AnExcludedListCountsAsOneValueOnlyIfItIsLookedUp) {
  const auto combinations = [](const std::string& excluded) {
    return Pattern::parse(R"({"k":[{"anything-but":)" + excluded + "}]}").value().complexity().combinations;
  };
  EXPECT_EQ(combinations(R"(["a",1,null])"), 1);
  EXPECT_EQ(combinations(R"({"equals-ignore-case":["a","b"]})"), 1);
  EXPECT_EQ(combinations(R"({"wildcard":["*a*","*b*","*c*"]})"), 3);
  expect_split(R"({"anything-but":["a",1e2,null,true]})", {R"("A")", R"("100")", "1", "false"},
               {R"("a")", "100", "null", "true"});
  expect_split(R"({"anything-but":{"equals-ignore-case":["É","b"]}})", {R"("e")", "1"}, {R"("é")", R"("B")"});
}

TEST(Pattern, TextOperatorsMatchOnlyText) {
  expect_split(R"({"prefix":"12"})", {R"("12")", R"("123")"}, {R"("1")", R"("012")", "123"});
  expect_split(R"({"suffix":".png"})", {R"("a.png")"}, {R"("a.PNG")", R"("a.png ")"});
  expect_split(R"({"suffix":{"equals-ignore-case":".png"}})", {R"("a.PNG")"}, {R"("a.jpg")"});
  expect_split(R"({"equals-ignore-case":"Été"})", {R"("éTÉ")"}, {R"("ete")", R"("étés")"});
  expect_split(R"({"wildcard":"a*b\\**c"})", {R"("ab*c")", R"("a-b*-c")"}, {R"("a-b-c")", R"("ab*")"});
}

TEST(Pattern, AnythingButNeedsTheKeyAndOneOtherValue) {
  expect_split(R"({"anything-but":"a"})", {R"("b")", "1", R"(["a","b"])"}, {R"("a")", R"(["a"])"});
  expect_split(R"({"anything-but":[1,2]})", {"3"}, {"1", "2.0"});
  expect_split(R"({"anything-but":{"prefix":"a"}})", {R"("ba")"}, {R"("ab")"});
  expect_split(R"({"anything-but":{"suffix":["a","b"]}})", {R"("ac")"}, {R"("ca")", R"("cb")"});
  expect_split(R"({"anything-but":{"wildcard":"*x*"}})", {R"("ab")"}, {R"("axb")"});
  EXPECT_FALSE(matches(R"({"k":[{"anything-but":"a"}]})", "{}"));
}

TEST(Pattern, NumericBoundsAreOpenOrClosed) {
  expect_split(R"({"numeric":[">",0,"<=",100]})", {"0.00001", "100"}, {"0", "100.00001", R"("5")"});
  expect_split(R"({"numeric":["=",1.1]})", {"1.10", "11e-1"}, {"1"});
  expect_split(R"({"numeric":["<",-1]})", {"-2", "-1e300"}, {"-1"});
}

TEST(Pattern, CidrKnowsBothFamilies) {
  expect_split(R"({"cidr":"10.0.0.0/23"})", {R"("10.0.1.255")"}, {R"("10.0.2.0")", R"("a00::")", R"("x")"});
  expect_split(R"({"cidr":"2001:db8::/32"})", {R"("2001:DB8:1::5")"}, {R"("2001:db9::")", R"("32.1.13.184")"});
}

TEST(Pattern, ExistsLooksAtLeaves) {
  expect_split(R"({"exists":true})", {"0", "null", R"([""])"}, {"[]", R"({"a":1})"});
  expect_split(R"({"exists":false})", {R"({"a":1})"}, {"0"});
  EXPECT_TRUE(matches(R"({"a":{"b":[{"exists":false}]}})", "{}"));
  EXPECT_FALSE(matches(R"({"a":{"b":[{"exists":false}]}})", R"({"a":[{"b":1}]})"));
  EXPECT_FALSE(matches(R"({"a":[{"exists":false}]})", "not JSON"));
}

TEST(Pattern, KeysOfOneObjectMustHoldOfOneElement) {
  const std::string pattern = R"({"a":{"b":[1],"c":[2]}})";
  EXPECT_TRUE(matches(pattern, R"({"a":[5,{"b":0},{"b":1,"c":2}],"extra":1})"));
  EXPECT_FALSE(matches(pattern, R"({"a":[{"b":1},{"c":2}]})"));
}

TEST(Pattern, DottedAndNestedKeysAreInterchangeable) {
  for (const auto* pattern : {R"({"a.b.c":[1],"a.d":[2]})", R"({"a":{"b.c":[1],"d":[2]}})"}) {
    for (const auto* document : {R"({"a":{"b":{"c":1},"d":2}})", R"({"a.b":{"c":1},"a":{"d":2}})"}) {
      EXPECT_TRUE(matches(pattern, document)) << pattern << document;
    }
    EXPECT_FALSE(matches(pattern, R"({"a.b.c":1,"d":2})"));
  }
}

TEST(Pattern, OrNestsAndItsBranchesAddUp) {
  const std::string pattern = R"({"s":[1,2],"$or":[{"a":[1,2,3]},{"n":{"$or":[{"b":[1]},{"c":[1],"d":[1]}]}}]})";
  EXPECT_TRUE(matches(pattern, R"({"s":1,"a":3})"));
  EXPECT_TRUE(matches(pattern, R"({"s":2,"n":{"c":1,"d":1}})"));
  EXPECT_FALSE(matches(pattern, R"({"s":2,"n":{"c":1}})"));
  EXPECT_FALSE(matches(pattern, R"({"a":3})"));
  const auto complexity = Pattern::parse(pattern)->complexity();
  EXPECT_EQ(complexity.combinations, 2 * (3 + 2 + 2 * 2));
  EXPECT_EQ(complexity.keys, 3U);
  EXPECT_TRUE(complexity.nested);
}

TEST(Pattern, AttributesHaveTheirDeclaredTypes) {
  const Document document = Document::from_attributes({{"n", "Number.float", "+1.50"},
                                                       {"s", "String", "1.5"},
                                                       {"l.x", "String.Array", R"([1,"x"])"},
                                                       {"b", "Binary", "x"}});
  EXPECT_TRUE(matches(R"({"n":[1.5],"s":["1.5"],"l.x":["x"],"b":[{"exists":false}]})", document));
  EXPECT_FALSE(matches(R"({"s":[1.5]})", document));
}

TEST(Pattern, EachKindOfSlowWorkSpendsTheBudgetAndLeavesRoomForASimpleMatch) {
  const auto list = [](std::string_view item) {
    return fmt::format("[{}]", fmt::join(std::vector(20'000, item), ","));
  };
  const std::string text = '"' + std::string(100'000, 'a') + '"';
  for (const auto& [values, value] :
       std::vector<std::pair<std::string, std::string>>{{"[1]", list("0")},
                                                        {"[1]", list("[]")},
                                                        {R"({"a":[1]})", list("{}")},
                                                        {R"([{"wildcard":"*b*"}])", text},
                                                        {R"([{"equals-ignore-case":"b"}])", text},
                                                        {R"([{"cidr":"10.0.0.0/8"}])", text}}) {
    const Document document = Document::from_json(R"({"simple":1,"k":)" + value + "}");
    const Pattern pattern = Pattern::parse(R"({"k":)" + values + "}").value();
    Budget budget;
    int decided = 0;
    while (decided < 1000 && pattern.matches(document, budget) == false) ++decided;
    EXPECT_TRUE(decided > 20 && decided < 1000) << values << decided;
    EXPECT_EQ(pattern.matches(document, budget), std::nullopt) << values;
    EXPECT_EQ(Pattern::parse(R"({"simple":[1]})")->matches(document, budget), true);
  }
}

TEST(Pattern, MalformedOnesAreRefused) {
  for (const std::string item :
       {"", "[1]", "{}", R"({"prefix":"a","suffix":"b"})", R"({"prefix":1})", R"({"regex":"a"})", R"({"exists":"no"})",
        R"({"anything-but":[]})", R"({"anything-but":{"numeric":[">",1]}})", R"({"numeric":["<",5,">",1]})",
        R"({"numeric":[">",5,"<",5]})", R"({"numeric":["!=",1]})", R"({"numeric":[">","1"]})", R"({"cidr":"10.0.0.0"})",
        R"({"cidr":"10.0.0.0/33"})", R"({"wildcard":"a**"})", R"({"wildcard":"a\\"})"}) {
    EXPECT_FALSE(Pattern::parse("{\"k\":[" + item + "]}")) << item;
  }
  for (const auto* pattern : {"", "[]", R"({"k":"v"})", R"({"k":{}})", R"({"$or":[{"a":[1]}]})"}) {
    EXPECT_FALSE(Pattern::parse(pattern)) << pattern;
  }
  EXPECT_FALSE(Pattern::parse("{\"" + std::string(100'000, '.') + "\":[1]}"));
}

TEST(Pattern, AByteOrderMarkAndLineEndsChangeNothing) {
  EXPECT_TRUE(matches("\xef\xbb\xbf{\r\n\t\"k\": [1]\r\n}\r\n", "\xef\xbb\xbf{\"k\":1}\r\n"));
}

TEST(Pattern, HalfASurrogatePairDoesNotHideTheRest) {
  EXPECT_TRUE(matches(R"({"a":["😀"],"b":["\\ud83d"]})",
                      R"({"a":"\ud83d\uDE00","b":"\\ud83d","cut":["\ud83d","\uDE00x","\ud83d\ud83d\ude00"]})"));
}

RC_GTEST_PROP(Pattern, WildcardsAgreeWithRegularExpressions, ()) {
  const auto of = [](const std::string& alphabet) {
    return *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::elementOf(alphabet)));
  };
  const std::string pattern = std::regex_replace(of("ab*"), std::regex(R"(\*+)"), "*");
  const std::regex expression(std::regex_replace(pattern, std::regex(R"(\*)"), ".*"));
  for (int i = 0; i < 20; ++i) {
    const std::string text = of("ab");
    RC_ASSERT(matches(R"({"k":[{"wildcard":")" + pattern + R"("}]})", R"({"k":")" + text + R"("})") ==
              std::regex_match(text, expression));
  }
}

}  // namespace
}  // namespace nixie::filter
