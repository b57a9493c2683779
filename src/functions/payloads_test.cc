#include "functions/payloads.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "functions/address.h"
#include "queue/message.h"

namespace nixie::functions {
namespace {

RC_GTEST_PROP(Payloads, AnyReplyCanGoIntoARecord, (const std::string& reply)) {
  RC_ASSERT(check_json(as_json(reply)).has_value());
}

RC_GTEST_PROP(Payloads, AnyErrorBecomesShortText, (const std::string& piece)) {
  std::string message;
  for (int copy = 0; copy < 50; ++copy) message += piece;
  for (const std::string& payload : {message, Completion::error("Error", message).payload}) {
    const Fault fault = Fault::of(payload);
    RC_ASSERT(is_utf8(fault.text()) && !fault.text().empty());
    RC_ASSERT(fault.message.size() <= queue::max_error_bytes);
  }
}

TEST(Payloads, ARecordGivesBackItsEventByteForByte) {
  const queue::QueueName function = Address::parse("worker", "us-east-1", "1")->function;
  const auto record_of = [](std::string_view arn, std::string_view event) {
    return fmt::format(R"({{"requestContext":{{"functionArn":"{}:live"}},"requestPayload":{},"responsePayload":1}})",
                       arn, event);
  };
  for (const std::string_view event :
       {R"({ "id": 123456789012345678901, "requestPayload": "}" })", R"("\ud800 \" ")", "[]", "1.50", "null"}) {
    EXPECT_EQ(event_in_record(record_of(function.arn(), event), function), event);
    EXPECT_EQ(event_in_record(record_of(function.arn() + "2", event), function), std::nullopt);
    EXPECT_EQ(event_in_record(event, function), std::nullopt);
  }
}

}  // namespace
}  // namespace nixie::functions
