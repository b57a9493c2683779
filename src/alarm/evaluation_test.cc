#include "alarm/evaluation.h"

#include <gtest/gtest.h>

namespace nixie::alarm {
namespace {

constexpr Timestamp noon = from_epoch_millis(1'799'064'000'000);

// A letter a period, oldest first: X breaches, 0 does not, and - is missing.
Verdict verdict_on(std::string_view periods, const Rule& rule) {
  return evaluate(rule, noon, [&](Timestamp from, Timestamp /*to*/) {
    const std::size_t back = (noon - from) / rule.period;
    const char letter = back <= periods.size() ? periods[periods.size() - back] : '-';
    return letter == '-' ? Tally() : Tally::of(letter == 'X' ? 21.5 : 1);
  });
}

// For missing, ignore, breaching and notBreaching: O, A, I, or = for no change.
std::string states_on(std::string_view periods, std::size_t to_alarm) {
  std::string states;
  for (const Missing missing : {Missing::missing, Missing::ignore, Missing::breaching, Missing::not_breaching}) {
    const auto state =
        verdict_on(periods, {.periods = 3, .to_alarm = to_alarm, .threshold = 21, .missing = missing}).state;
    states += state ? name_of(*state).front() : '=';
  }
  return states;
}

TEST(Evaluation, ThreeOfThreeWithMissingData) {
  EXPECT_EQ(states_on("0-X-X", 3), "OOOO");
  EXPECT_EQ(states_on("----0", 3), "OOOO");
  EXPECT_EQ(states_on("-----", 3), "I=AO");
  EXPECT_EQ(states_on("0XX-X", 3), "AAAA");
  EXPECT_EQ(states_on("--X--", 3), "A=AO");
  EXPECT_EQ(states_on("----X", 3), "==AO");
  EXPECT_EQ(states_on("X-----", 3), "I=AO");
}

TEST(Evaluation, TwoOfThreeWithMissingData) {
  EXPECT_EQ(states_on("0-X-X", 2), "AAAA");
  EXPECT_EQ(states_on("00X0X", 2), "AAAA");
  EXPECT_EQ(states_on("XX00X", 2), "OOOO");
  EXPECT_EQ(states_on("0-X--", 2), "OOAO");
  EXPECT_EQ(states_on("----0", 2), "OOAO");
  EXPECT_EQ(states_on("---X-", 2), "A=AO");
}

TEST(Evaluation, EachComparisonAtAndAroundItsThreshold) {
  const auto on = [](Comparison comparison) {
    std::string states;
    for (const double threshold : {0, 1, 2})
      states += name_of(verdict_on("0", {.comparison = comparison, .threshold = threshold}).state.value()).front();
    return states;
  };
  EXPECT_EQ(on(Comparison::at_least), "AAO");
  EXPECT_EQ(on(Comparison::above), "AOO");
  EXPECT_EQ(on(Comparison::below), "OOA");
  EXPECT_EQ(on(Comparison::at_most), "OAA");
}

TEST(Evaluation, ReasonsQuoteTheDatapointsThatDecided) {
  const auto reason = [](std::string_view periods, Rule rule) {
    rule.threshold = 21;
    return reason_for(rule, verdict_on(periods, rule));
  };
  EXPECT_EQ(reason("X", {}),
            "Threshold Crossed: 1 datapoint [21.5 (04/01/27 11:59:50)] was greater than the threshold (21.0).");
  EXPECT_EQ(reason("X0", {.periods = 2, .to_alarm = 2}),
            "Threshold Crossed: 1 datapoint [1.0 (04/01/27 11:59:50)] was not greater than the threshold (21.0).");
  EXPECT_EQ(reason("X0", {.periods = 2}),
            "Threshold Crossed: 1 out of the last 2 datapoints [21.5 (04/01/27 11:59:40)] was greater than the "
            "threshold (21.0).");
  EXPECT_EQ(reason("-", {.missing = Missing::not_breaching}),
            "Threshold Crossed: no datapoints were received for 1 period and 1 missing datapoint was treated as "
            "[NonBreaching].");
  EXPECT_EQ(reason("X", {.periods = 2, .to_alarm = 2, .missing = Missing::not_breaching}),
            "Threshold Crossed: no datapoints were received for 1 period and 1 missing datapoint was treated as "
            "[NonBreaching].");
  EXPECT_LT(reason(std::string(360, 'X'), {.periods = 360, .to_alarm = 360}).size(), 1024);
}

}  // namespace
}  // namespace nixie::alarm
