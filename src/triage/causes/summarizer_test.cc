#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "triage/causes/test_queue.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

std::vector<TestLetter> failing_with(const std::vector<std::string>& errors) {
  std::vector<TestLetter> letters;
  letters.reserve(errors.size());
  for (const std::string& error : errors) letters.push_back({.body = "{}", .error = error});
  return letters;
}

std::string letters_only(Dice& dice) {
  std::string word;
  for (int i = 0; i < 9; ++i) word += static_cast<char>('a' + dice.below(26));
  return word;
}

TEST(Timeline, CountsEachMessageInItsStepHoweverFarTheTimesSpread) {
  Dice dice(1);
  for (const std::size_t span : {1UL, 100'000UL, 86'400'000UL, 1UL << 40}) {
    Summarizer summarizer;
    std::vector<Timestamp> times(500);
    for (Timestamp& time : times) {
      time = from_epoch_millis(1'772'359'200'000 + dice.below(span));
      summarizer.add({.body = "{}", .died = time});
    }
    const Report report = summarizer.report();
    const auto& [start, step, counts] = report.timeline;
    std::vector<std::uint64_t> expected(std::clamp<std::size_t>(counts.size(), 30, 120));
    for (const Timestamp time : times) ++expected.at((time - start) / step);
    EXPECT_EQ(counts, expected);
    EXPECT_EQ(report_from_json(to_json(report)).value(), report);
  }
}

TEST(Errors, AreGroupedWithIdsAndNumbersMasked) {
  Dice dice(1);
  std::vector<std::string> errors;
  for (int i = 0; i < 60; ++i) {
    errors.push_back(fmt::format("order {} not found (HTTP 404)", dice.uuid()));
    if (i < 40)
      errors.push_back(fmt::format("timed out after {}s calling 10.0.0.{}:80\n  at f (a.js:{})", i / 4.0, i, i));
    if (i < 20) errors.emplace_back("S3 said \"no\"");
  }
  const CheckedReport report = summarize_and_check(failing_with(errors));
  EXPECT_EQ(outline(report), "60 order # not found (HTTP 404)\n40 timed out after # calling #\n20 S3 said \"no\"\n");
  EXPECT_EQ(report.causes.at(2).where, R"(.error == "S3 said \"no\"")");
  EXPECT_EQ(report.causes.at(0).sample.error, errors[0]);
}

TEST(Errors, ANameThatKeepsChangingIsMaskedAndAFewWordsAreNot) {
  Dice dice(1);
  std::vector<std::string> errors;
  errors.reserve(3030);
  for (int i = 0; i < 3000; ++i) errors.push_back(fmt::format("no user '{}' in shard {}", letters_only(dice), i));
  for (int i = 0; i < 30; ++i) errors.push_back(fmt::format("missing required field {}", i < 20 ? "amount" : "mode"));
  EXPECT_EQ(outline(summarize_and_check(failing_with(errors))),
            "3000 no user * in shard #\n20 missing required field amount\n10 missing required field mode\n");
}

TEST(Errors, ComeFromAttributesAndDestinationRecordsToo) {
  const std::string record = R"({"requestContext":{"functionArn":"f","condition":"RetriesExhausted"},)"
                             R"("requestPayload":{},"responsePayload":{"errorType":"TypeError","errorMessage":"x"}})";
  const TestLetter attribute{.body = "{}", .attributes = {{"ErrorMessage", "String", "boom"}}};
  const CheckedReport report = summarize_and_check({{.body = "{"}, {.body = record}, attribute, attribute});
  EXPECT_EQ(outline(report), "2 boom\n1 TypeError: x\n1 body is malformed or double-encoded JSON\n");
}

TEST(Errors, OfEndlessVarietyEndInOneGroup) {
  Dice dice(1);
  std::vector<std::string> errors(2500);
  for (std::string& error : errors) error = letters_only(dice);
  const CheckedReport report = summarize_and_check(failing_with(errors));
  ASSERT_EQ(report.causes.size(), 31);
  EXPECT_EQ(report.causes.back().label, "other errors");
}

TEST(Errors, ExpressionsAreExactForAnyText) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    std::vector<std::string> errors(150);
    for (std::string& error : errors) {
      for (std::int64_t words = 1 + dice.below(3) + dice.below(2); words > 0; --words) {
        error += dice.percent(55) ? "a"
                                  : dice.pick({"7", "x1", "1.5", "2:b3", "4.", "-", "é", "٣", "\\(.)", "[a", "$", "\n",
                                               "\x1b", "\xff", "", "\"", "b"});
        error += words > 1 ? dice.pick({" ", " ", " ", " ", " ", ",", ""}) : "";
      }
    }
    SCOPED_TRACE(seed);
    EXPECT_FALSE(summarize_and_check(failing_with(errors)).causes.empty());
  }
}

std::string random_json(Dice& dice, int depth) {
  const std::int64_t choice = dice.below(depth == 0 ? 1 : depth == 3 ? 12 : 4);
  if (choice == 0) {
    return dice.pick({"null", "null", "true", "false", "1", "1.0", "-0.0", "-3", "0.1", "1e300", "\"\"",
                      "\"undefined\"", R"x("\\(1)\u001b\u202e")x", "\"{\"", "123456789012345678901234567890"});
  }
  std::vector<std::string> parts(dice.below(4));
  for (std::string& part : parts) {
    if (choice > 1) part = quote(dice.pick({"a", "a", "if", "x y", "", "\"]|halt#", "1", "\x7f"})) + ":";
    part += random_json(dice, depth - 1);
  }
  return choice > 1 ? "{" + join(parts, ",") + "}" : "[" + join(parts, ",") + "]";
}

// A few random documents, each repeated, make traits of every kind exclude each other.
TEST(Payloads, ExpressionsAreExactForAnyDocuments) {
  std::size_t found = 0;
  for (std::uint64_t seed = 0; seed < 70; ++seed) {
    Dice dice(seed);
    std::vector<TestLetter> letters;
    for (std::int64_t kinds = 2 + dice.below(6); kinds > 0; --kinds) {
      TestLetter letter{random_json(dice, 3), dice.pick({"", "a\"b", "c"}), dice.pick({"", "", "g"})};
      if (dice.percent(8)) letter.body = dice.pick({"", "plain", "\xff", "[1,"});
      if (dice.percent(8)) letter.error = "failed";
      if (dice.percent(30)) letter.attributes.push_back({"a.b", dice.pick({"Binary", "String"}), "\x01v"});
      letters.insert(letters.end(), 1 + dice.below(30), letter);
    }
    SCOPED_TRACE(seed);
    found += std::ranges::count(summarize_and_check(letters).causes, Cause::Kind::payload, &Cause::kind);
  }
  EXPECT_GT(found, 70);
}

TEST(Payloads, AValueFirstSeenAfterThousandsOfOthersIsFoundAndMarkedInexact) {
  std::vector<TestLetter> letters;
  letters.reserve(8000);
  for (int i = 0; i < 8000; ++i) {
    letters.push_back(
        {i < 5000 ? fmt::format(R"({{"tenant":"t{}","amount":null}})", i) : R"({"tenant":"x","amount":1})"});
  }
  const Report report = summarize(letters);
  const auto late = std::ranges::find(report.causes, R"(.body.tenant == "x")", &Cause::where);
  ASSERT_NE(late, report.causes.end()) << outline(report);
  EXPECT_FALSE(late->exact);
  EXPECT_GT(late->count, 2950);
}

TEST(Report, HasTimesSourcesAndReasonsAndSurvivesJson) {
  Summarizer summarizer;
  const auto at = from_epoch_millis;
  summarizer.add({.id = "a", .body = "\xc2\x9b", .source = "orders", .sent = at(5), .expires = at(90), .error = "e 1"});
  summarizer.add(
      {.source = "billing", .sent = at(1), .died = at(9), .expires = at(70), .reason = "rejected", .error = "e 2"});
  summarizer.add({.source = "orders", .error = "e 3"});
  const Report report = summarizer.report();
  EXPECT_EQ(
      to_json(report),
      R"({"total":3,"sources":[{"name":"orders","count":2},{"name":"billing","count":1}],"causes":[{"kind":"error",)"
      R"x("label":"e #","count":3,"exact":true,"where":".error != null and (.error | test(\"\\\\Ae [0-9]+\\\\z\"))",)x"
      R"("first":5,"last":9,"expires":70,"sources":[{"name":"orders","count":2},{"name":"billing","count":1}],)"
      R"("reasons":[{"name":"rejected","count":1}],"sample":{"id":"a","payload":"\u009b","truncated":false,"error":"e 1"}}],)"
      R"("timeline":{"start":-29000,"step":1000,"counts":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2]}})");
  EXPECT_EQ(report_from_json(to_json(report)).value(), report);
  EXPECT_FALSE(report_from_json(R"({"total":1})").has_value());
}

TEST(Report, OfAnEmptyQueueHasNoCauses) {
  EXPECT_EQ(to_json(Summarizer().report()), R"({"total":0,"sources":[],"causes":[],"timeline":null})");
}

RC_GTEST_PROP(Report, ItsTimelineCountsEachTimeInItsStep, ()) {
  const std::int64_t spread = std::int64_t{1} << *rc::gen::inRange(1, 40);
  const auto offsets = *rc::gen::nonEmpty<std::vector<std::uint64_t>>();
  Summarizer summarizer;
  std::vector<Timestamp> times;
  for (const std::uint64_t offset : offsets) {
    times.push_back(from_epoch_millis(1'800'000'000'000 + static_cast<std::int64_t>(offset >> 1) % spread));
    summarizer.add({.died = times.back()});
  }
  const Timeline timeline = summarizer.report().timeline;
  RC_ASSERT(timeline.counts.size() >= 30U && timeline.counts.size() <= 120U);
  std::vector<std::uint64_t> counts(timeline.counts.size());
  for (const Timestamp time : times) ++counts.at((time - timeline.start) / timeline.step);
  RC_ASSERT(counts == timeline.counts);
}

}  // namespace
}  // namespace nixie::triage
