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
  std::vector<std::string> list;
  std::map<std::string, std::string> map;

  void describe(auto& field) {
    field("Text", text);
    field("Number", number);
    field(Name{"Items", "Item"}, list);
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

TEST(Json, EscapesAtEveryPlaceOfALongText) {
  std::vector<std::string> texts{std::string(3000, '\x1f'), std::string(3000, '"')};
  for (std::size_t place = 0; place < 2100; ++place) texts.push_back(std::string(place, 'a') + "\\\n\"é and some more");
  for (const std::string& text : texts) ASSERT_EQ(from_json<Sample>(to_json(Sample{text})).value().text, text);
}

TEST(Query, ReadsItemsInTheOrderOfTheirNumbers) {
  EXPECT_TRUE(rc::check([] {
    const Sample sample = any_sample();
    std::string form = fmt::format("Text={}&Number={}", percent_encode(sample.text), *sample.number);
    for (std::size_t i = sample.list.size(); i > 0; --i)
      form += fmt::format("&Item.{}={}", i, percent_encode(sample.list[i - 1]));
    for (int i = 0; const auto& [key, value] : sample.map) {
      form += fmt::format("&Tag.{0}.Key={1}&Tag.{0}.Value={2}", ++i, percent_encode(key), percent_encode(value));
    }
    QueryDocument document;
    RC_ASSERT(document.add(form).has_value());
    RC_ASSERT(Decoder(UnknownMembers::ignore).decode<Sample>(document.root()).value() == sample);
  }));
}

struct Reading {
  bool flag = false;
  double real = 0;
  Timestamp time;
  std::vector<Sample> samples;

  void describe(auto& field) {
    field("Flag", flag);
    field("Real", real);
    field("Time", time);
    field("Samples", EvenIfEmpty{samples});
  }
  bool operator==(const Reading&) const = default;
};

Reading any_reading() {
  return {*rc::gen::arbitrary<bool>(),
          *rc::gen::arbitrary<double>(),
          from_epoch_millis(*rc::gen::inRange<std::int64_t>(0, 1LL << 44)),
          {any_sample(), any_sample()}};
}

std::string to_cbor(Reading reading) {
  std::string cbor;
  encode(*make_cbor_writer(cbor), "", reading);
  return cbor;
}

TEST(JsonAndCbor, GiveBackNumbersFlagsAndTimes) {
  EXPECT_TRUE(rc::check([] {
    Reading reading = any_reading();
    RC_ASSERT(from_json<Reading>(to_json(reading)).value() == reading);
    const std::string cbor = to_cbor(reading);
    CborDocument document;
    RC_ASSERT(document.parse(cbor).has_value());
    RC_ASSERT(Decoder(UnknownMembers::refuse).decode<Reading>(document.root()).value() == reading);
  }));
}

TEST(Cbor, RefusesEveryBodyThatIsCutShort) {
  EXPECT_TRUE(rc::check([] {
    const std::string cbor = to_cbor(any_reading());
    RC_ASSERT(!CborDocument().parse(cbor.substr(0, *rc::gen::inRange<std::size_t>(1, cbor.size()))).has_value());
  }));
}

TEST(Cbor, JoinsAStringThatComesInPieces) {
  CborDocument document;
  ASSERT_TRUE(document.parse("\xa1\x64Text\x7f\x62on\x61y\xff"));
  EXPECT_EQ(document.root().member("Text")->text, "ony");
}

TEST(Cbor, RefusesDepthAndLengthsThatItCannotBack) {
  EXPECT_FALSE(CborDocument().parse("\xa1\x61x" + std::string(100'000, '\x81') + '\x01'));
  EXPECT_FALSE(CborDocument().parse("\xa1\x61x\x9b" + std::string(8, '\xff')));
  EXPECT_FALSE(CborDocument().parse("\xa1\x61x\x7b" + std::string(8, '\xff')));
  EXPECT_FALSE(CborDocument().parse("\xa1\x61x\x61\xc0"));
}

TEST(Query, ReadsWrappedListsAndMaps) {
  QueryDocument document;
  ASSERT_TRUE(
      document.add("Flag=true&Real=1.5e2&Time=1970-01-01T01:00:02.25%2B01:00&Samples.member.1.Items.member.2=b&"
                   "Samples.member.1.Items.member.1=a&Samples.member.1.Tags.entry.1.key=k&"
                   "Samples.member.1.Tags.entry.1.value=v&Samples.member.2.Items="));
  const Reading expected{true, 150, from_epoch_millis(2250), {{.list = {"a", "b"}, .map = {{"k", "v"}}}, {}}};
  EXPECT_TRUE(Decoder(UnknownMembers::ignore).decode<Reading>(document.root()).value() == expected);
}

TEST(Xml, WrapsListsAndMapsOnRequest) {
  Reading reading{true, 2, from_epoch_millis(1500), {{.text = "t", .list = {"a"}, .map = {{"k", "v"}}}}};
  std::string xml;
  encode(*make_xml_writer(xml, QueryLayout::wrapped), "R", reading);
  EXPECT_EQ(xml,
            "<R><Flag>true</Flag><Real>2.0</Real><Time>1970-01-01T00:00:01.500Z</Time><Samples><member><Text>t</Text>"
            "<Items><member>a</member></Items><Tags><entry><key>k</key><value>v</value></entry></Tags></member>"
            "</Samples></R>");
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
