#include <algorithm>
#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "topic/delivery_policy.h"
#include "topic/envelope.h"

namespace nixie::topic {
namespace {

std::vector<std::int64_t> waits_of(const RetryPolicy& policy) {
  std::vector<std::int64_t> waits;
  while (const auto wait = policy.wait_before(std::ssize(waits))) waits.push_back(wait->count());
  return waits;
}

TEST(RetryPolicy, ItsPhasesComeInOrder) {
  const auto curve = [](const char* name) { return waits_of({1, 81, 9, 1, 2, 1, name}); };
  using Waits = std::vector<std::int64_t>;
  EXPECT_EQ(curve("linear"), (Waits{0, 0, 1, 1, 21, 41, 61, 81, 81}));
  EXPECT_EQ(curve("arithmetic"), (Waits{0, 0, 1, 1, 9, 25, 49, 81, 81}));
  EXPECT_EQ(curve("geometric"), (Waits{0, 0, 1, 1, 3, 9, 27, 81, 81}));
  EXPECT_EQ(curve("exponential"), (Waits{0, 0, 1, 1, 6, 17, 38, 81, 81}));
  EXPECT_EQ(waits_of({}), (Waits{20, 20, 20}));
}

RC_GTEST_PROP(RetryPolicy, OneThatIsAcceptedNeverWaitsLessAndEndsWithinAnHour, ()) {
  const auto up_to = [](int most) { return *rc::gen::resize(100, rc::gen::inRange(0, most + 1)); };
  const RetryPolicy asked{up_to(20),
                          up_to(200),
                          up_to(60),
                          up_to(8),
                          up_to(8),
                          up_to(8),
                          *rc::gen::element<std::string>("linear", "arithmetic", "geometric", "exponential")};
  const auto policy = DeliveryPolicy::of_subscription(DeliveryPolicy{asked}.subscription_json());
  RC_PRE(policy.has_value());
  const auto waits = waits_of(*policy->retry);
  RC_ASSERT(std::ssize(waits) == asked.retries);
  RC_ASSERT(std::ranges::is_sorted(waits));
  RC_ASSERT(std::accumulate(waits.begin(), waits.end(), std::int64_t{0}) <= 3600);
}

TEST(DeliveryPolicy, MistakesAreRefused) {
  for (const char* json :
       {"[]", R"({"healthyRetryPolicy":{"numRetry":1}})", R"({"healthyRetryPolicy":{"numRetries":101}})",
        R"({"healthyRetryPolicy":{"minDelayTarget":21}})", R"({"healthyRetryPolicy":{"numNoDelayRetries":4}})",
        R"({"healthyRetryPolicy":{"backoffFunction":"cubic"}})", R"({"throttlePolicy":{"maxReceivesPerSecond":0}})",
        R"({"requestPolicy":{"headerContentType":"a/b\r\nX: y"}})", R"({"guaranteed":true})"}) {
    EXPECT_FALSE(DeliveryPolicy::of_subscription(json)) << json;
  }
}

RC_GTEST_PROP(Envelope, AnyTextComesBackFromAnEventAndFitsAQueue, (bool has_subject)) {
  std::string message = "m";
  const auto piece =
      rc::gen::element<std::string>("a", "\"", "\\", "\n", "\x1b", "\x7f", "é", "\xef\xbf\xbf", "\\uffff");
  for (const std::string& each : *rc::gen::container<std::vector<std::string>>(piece)) message += each;
  Envelope envelope{.type = "Notification", .message = message, .unsubscribe_url = "u"};
  if (has_subject) envelope.subject = "s";
  RC_ASSERT(aws::is_message_text(envelope.json()));
  RC_ASSERT(Envelope::of_json(envelope.json()).message == message);
  RC_ASSERT(Envelope::of_event(envelope.event_json("arn")).json() == envelope.json());
}

}  // namespace
}  // namespace nixie::topic
