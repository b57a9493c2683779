#include <map>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "aws/decode.h"
#include "aws/encode.h"
#include "aws/message_attributes.h"

namespace nixie::aws {
namespace {

struct Sample {
  std::string text;
  std::optional<std::int64_t> number;
  std::vector<std::string> items;
  std::map<std::string, std::string> map;

  void describe(auto& field) {
    field("Text", text);
    field("Number", number);
    field(Name{"Items", "Item"}, items);
    field(Name{"Tags", "Tag", "Key"}, map);
  }
  bool operator==(const Sample&) const = default;
};

Sample any_sample() {
  const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
  return {*text, *rc::gen::arbitrary<std::int64_t>(), *rc::gen::container<std::vector<std::string>>(text),
          *rc::gen::container<std::map<std::string, std::string>>(text, text)};
}

TEST(Json, GivesBackWhatWasWritten) {
  EXPECT_TRUE(rc::check([] {
    Sample sample = any_sample();
    std::string json;
    encode(*make_json_writer(json), "", sample);
    RC_ASSERT(Decoder(UnknownMembers::refuse).decode<Sample>(parse_json(json).value()).value() == sample);
  }));
}

TEST(Query, ReadsItemsInTheOrderOfTheirNumbers) {
  EXPECT_TRUE(rc::check([] {
    const Sample sample = any_sample();
    std::string form = fmt::format("Text={}&Number={}", percent_encode(sample.text), *sample.number);
    for (std::size_t i = sample.items.size(); i > 0; --i)
      form += fmt::format("&Item.{}={}", i, percent_encode(sample.items[i - 1]));
    for (int i = 0; const auto& [key, value] : sample.map) {
      form += fmt::format("&Tag.{0}.Key={1}&Tag.{0}.Value={2}", ++i, percent_encode(key), percent_encode(value));
    }
    QueryDocument document;
    RC_ASSERT(document.add(form).has_value());
    RC_ASSERT(Decoder(UnknownMembers::ignore).decode<Sample>(document.root()).value() == sample);
  }));
}

TEST(Xml, EscapesMarkupAndCarriageReturns) {
  std::string xml;
  make_xml_writer(xml)->text("Body", "a long enough <b> & \"c\"\r\n\tend");
  EXPECT_EQ(xml, "<Body>a long enough &lt;b&gt; &amp; &quot;c&quot;&#xD;\n\tend</Body>");
}

TEST(NumberAttributes, LoseOnlySurplusZeroes) {
  const std::map<std::string, std::string> cases{{"007", "7"},  {"-01.50", "-1.5"}, {"100", "100"},
                                                 {"0.0", "0"},  {"000", "0"},       {".0", "0"},
                                                 {"10.", "10"}, {"0.010", "0.01"},  {"1e10", "1e10"}};
  for (const auto& [given, stored] : cases) {
    MessageAttributes attributes{{"n", "Number", given}};
    EXPECT_TRUE(validate(attributes)) << given;
    trim_numbers(attributes);
    EXPECT_EQ(attributes.front().value, stored);
  }
}

}  // namespace
}  // namespace nixie::aws
