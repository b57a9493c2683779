#include "triage/envelope.h"

#include <gtest/gtest.h>

#include "triage/causes/test_queue.h"
#include "triage/document.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

std::string notification(std::string_view message) {
  return fmt::format(
      "\r\n{{ \"Subject\" : \"\\\"Message\\\": \\/\",\n \"Type\" : \"Notification\", \"n\": [1.50, {{\"Message\": 1}}],"
      "\"TopicArn\":\"t\",\n \"Message\" :\t{} }}\n",
      message);
}

std::string sns_event(std::string_view message) {
  return R"({"Records":[ {"EventSource":"aws:sns","Sns":)" + notification(message) + "} ]}";
}

std::string destination_record(std::string_view payload) {
  return fmt::format(
      R"({{"requestContext":{{"functionArn":"f","condition":"EventAgeExceeded"}},"requestPayload": {} ,"n":1e2}})",
      payload);
}

TEST(Envelope, ComesOffAndGoesBackWithEveryOtherByteKept) {
  const std::string payload = R"({"id": 9007199254740993, "s":"é\n"})";
  const std::string edited = R"({"s":"\"}"})";
  using Wrap = std::string (*)(const std::string&);
  for (const Wrap wrap : std::initializer_list<Wrap>{
           [](const std::string& text) { return notification(quote(text)); },
           [](const std::string& text) { return sns_event(quote(text)); },
           [](const std::string& text) { return destination_record(text); },
           [](const std::string& text) { return notification(quote(destination_record(sns_event(quote(text))))); }}) {
    EXPECT_EQ(unwrap(wrap(payload)).value().payload, payload);
    EXPECT_EQ(rewrap(wrap(payload), edited).value(), wrap(edited));
  }
}

TEST(Envelope, AnUnchangedPayloadKeepsItsEscapes) {
  const std::string body = notification(R"("\u0041\/")");
  EXPECT_EQ(rewrap(body, "A/").value(), body);
}

TEST(Envelope, LookalikesAreLeftAlone) {
  const std::string two_records = R"({"Records":[{"EventSource":"aws:sns","Sns":)" + notification("\"a\"") + "},{}]}";
  for (const std::string& body : {std::string(R"({"TopicArn":"t","Message":"m"})"), notification("{}"), two_records,
                                  notification("\"cut").substr(0, 120), std::string(R"({"requestPayload":1})"),
                                  std::string(R"(["TopicArn"])"), std::string()}) {
    EXPECT_FALSE(unwrap(body).has_value()) << body;
    EXPECT_EQ(rewrap(body, "new").value(), "new");
  }
}

TEST(Envelope, ADestinationRecordTakesOnlyJsonAndTellsWhyItFailed) {
  EXPECT_FALSE(rewrap(destination_record("1"), "not json").has_value());
  EXPECT_EQ(unwrap(destination_record("null")).value().error, "EventAgeExceeded");
}

TEST(Document, HoldsThePayloadsOwnText) {
  const TestLetter letter{.body = in_sns_envelope("[1.50]"), .attributes = {{"b", "Binary", "\xff"}}};
  EXPECT_EQ(document_of(letter.view()), R"({"id":"id","body":[1.50],"attributes":{"b":"/w=="},"source":"orders",)"
                                        R"("group":null,"receives":0,"sent":null,"error":null})");
}

TEST(Document, TakesHugeIntegersAsJsonAndDeepNestingAsText) {
  EXPECT_TRUE(is_json("[123456789012345678901234567890]"));
  EXPECT_TRUE(is_json(std::string(100, '[') + "1" + std::string(100, ']')));
  EXPECT_FALSE(is_json(std::string(101, '[') + "1" + std::string(101, ']')));
  EXPECT_FALSE(is_json("[01]"));
}

}  // namespace
}  // namespace nixie::triage
