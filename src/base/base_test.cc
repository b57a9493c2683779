#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/backoff.h"
#include "base/bytes.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/yaml.h"

namespace nixie {
namespace {

using namespace std::chrono_literals;

TEST(Text, ComesApartIntoCharactersAndStrayBytes) {
  std::vector<std::string_view> pieces;
  for (std::string_view rest = "a\xc3\xa9\xe2\x80z\xff"; !rest.empty();) pieces.push_back(take_character(rest));
  EXPECT_EQ(pieces, (std::vector<std::string_view>{"a", "\xc3\xa9", "\xe2", "\x80", "z", "\xff"}));
  EXPECT_EQ(count_characters("a\xc3\xa9"), 2);
  EXPECT_EQ(unicode_escape("\x7f") + unicode_escape("\xc2\x9b") + unicode_escape("\xe2\x80\xa8"),
            R"(\u007f\u009b\u2028)");
  EXPECT_EQ(shell_word("a/b") + shell_word("") + shell_word("it's"), R"(a/b'''it'\''s')");
}

TEST(Yaml, ASignThatStartsNoValueIsAMistakeOnItsLine) {
  for (const char* text : {"\n,", "[a]\n, b", "{a: 1}\n,\n{b: 2}", "---\n,"}) {
    EXPECT_TRUE(parse_yaml(text).error().message.starts_with("line 2: this is not valid YAML")) << text;
  }
}

TEST(Encodings, GiveBackAnyBytes) {
  EXPECT_TRUE(rc::check([](const std::string& bytes, std::uint64_t number) {
    RC_ASSERT(from_base64(to_base64(bytes)) == bytes);
    RC_ASSERT(percent_decode(percent_encode(bytes), Plus::space) == bytes);
    std::string record;
    ByteWriter(record).number(number).text(bytes).fixed(number);
    ByteReader in(record);
    RC_ASSERT(in.number() == number && in.text() == bytes && in.fixed() == number && in.done());
  }));
}

TEST(Encodings, RefuseMalformedText) {
  for (const char* text : {"A", "AA=A", "A===", "====", "AA!A", "AA==AAAA"}) EXPECT_FALSE(from_base64(text)) << text;
  for (const char* text : {"%", "%4", "%zz"}) EXPECT_FALSE(percent_decode(text, Plus::literal)) << text;
}

TEST(Printable, LeavesTextAloneAndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("Grüße 東京"), "Grüße 東京");
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff"), R"(a\x1b[2J\x0a\xc2\x9b\xff)");
  EXPECT_TRUE(rc::check([](const std::string& bytes) { RC_ASSERT(is_utf8(printable(bytes))); }));
}

TEST(Backoff, DoublesUpToItsCapWithoutOverflow) {
  const Backoff backoff{3s, 20s};
  EXPECT_EQ(backoff.ceiling(0), 3s);
  EXPECT_EQ(backoff.ceiling(2), 12s);
  EXPECT_TRUE(rc::check([&](std::uint8_t tries, std::uint64_t random) {
    RC_ASSERT(backoff.ceiling(tries + 3) == 20s);
    RC_ASSERT(backoff.delay(tries, random) >= 0s && backoff.delay(tries, random) <= backoff.ceiling(tries));
  }));
}

// The first is case 2 of RFC 4231.
TEST(Hmac, DoesNotDependOnTheKeyBeforeIt) {
  for (const bool keyed : {true, true, false, false, true}) {
    EXPECT_EQ(to_hex((keyed ? hmac_sha256("Jefe", "what do ya want for nothing?") : hmac_sha256({}, {})).view()),
              keyed ? "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
                    : "b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad");
  }
}

TEST(Durations, NeedAUnit) {
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  for (const char* text : {"", "5", "s", "-1s", "1.5s", "9223372036854775807d"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

}  // namespace

}  // namespace nixie
