#include <array>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "aws/sigv4.h"
#include "base/file.h"
#include "base/text.h"
#include "client/endpoint.h"
#include "client/json.h"
#include "client/message.h"
#include "client/settings.h"

namespace nixie::client {
namespace {

TEST(Endpoint, EveryPartitionHasItsDomain) {
  const auto usual = [](const char* region) { return aws_endpoint(Api::sqs, region, false, false).value(); };
  EXPECT_EQ(usual("eu-west-1"), "https://sqs.eu-west-1.amazonaws.com");
  EXPECT_EQ(usual("cn-north-1"), "https://sqs.cn-north-1.amazonaws.com.cn");
  EXPECT_EQ(usual("us-gov-west-1"), "https://sqs.us-gov-west-1.amazonaws.com");
  EXPECT_EQ(usual("us-iso-east-1"), "https://sqs.us-iso-east-1.c2s.ic.gov");
  EXPECT_EQ(usual("us-isob-east-1"), "https://sqs.us-isob-east-1.sc2s.sgov.gov");
  EXPECT_EQ(usual("eu-isoe-west-1"), "https://sqs.eu-isoe-west-1.cloud.adc-e.uk");
  EXPECT_EQ(usual("us-isof-south-1"), "https://sqs.us-isof-south-1.csp.hci.ic.gov");
  EXPECT_EQ(usual("eusc-de-east-1"), "https://sqs.eusc-de-east-1.amazonaws.eu");
}

TEST(Endpoint, FipsAndDualStack) {
  EXPECT_EQ(aws_endpoint(Api::sqs, "us-east-1", true, false).value(), "https://sqs-fips.us-east-1.amazonaws.com");
  EXPECT_EQ(aws_endpoint(Api::sqs, "us-gov-east-1", true, false).value(), "https://sqs.us-gov-east-1.amazonaws.com");
  EXPECT_EQ(aws_endpoint(Api::sqs, "us-gov-east-1", true, true).value(), "https://sqs-fips.us-gov-east-1.api.aws");
  EXPECT_EQ(aws_endpoint(Api::sqs, "cn-north-1", false, true).value(),
            "https://sqs.cn-north-1.api.amazonwebservices.com.cn");
}

TEST(Endpoint, EachServiceHasItsHost) {
  EXPECT_EQ(aws_endpoint(Api::sns, "cn-north-1", false, false).value(), "https://sns.cn-north-1.amazonaws.com.cn");
  EXPECT_EQ(aws_endpoint(Api::cloudwatch, "us-east-1", true, false).value(),
            "https://monitoring-fips.us-east-1.amazonaws.com");
  EXPECT_EQ(aws_endpoint(Api::sns, "us-gov-west-1", true, false).value(), "https://sns.us-gov-west-1.amazonaws.com");
  EXPECT_EQ(aws_endpoint(Api::lambda, "us-gov-west-1", true, false).value(),
            "https://lambda-fips.us-gov-west-1.amazonaws.com");
}

TEST(Endpoint, ARegionCannotNameAnotherHost) {
  for (const char* region : {"", "a.example/", "a#", "a@b", "a\r\nb"})
    EXPECT_FALSE(aws_endpoint(Api::sqs, region, false, false));
}

TEST(Endpoint, AQueueUrlTellsItsRegion) {
  const auto region = [](const char* url) { return Url::parse(url)->aws_region().value_or("none"); };
  EXPECT_EQ(region("https://SQS.eu-west-1.amazonaws.com/1/q"), "eu-west-1");
  EXPECT_EQ(region("https://sqs-fips.us-east-2.api.aws/1/q"), "us-east-2");
  EXPECT_EQ(region("https://cn-north-1.queue.amazonaws.com.cn/1/q"), "cn-north-1");
  EXPECT_EQ(region("https://queue.amazonaws.com/1/q"), "us-east-1");
  EXPECT_EQ(region("https://vpce-1.sqs.sa-east-1.vpce.amazonaws.com/1/q"), "sa-east-1");
  EXPECT_EQ(region("https://sqs.eu-west-1.amazonaws.com.example/1/q"), "none");
}

// The expected signatures are the AWS SDK for JavaScript's.
TEST(Signature, PathsQueriesAndHeadersAreMadeCanonical) {
  const std::array<aws::SignedHeader, 3> headers{
      {{"host", "localhost:4566"}, {"x-amz-date", "20250301T100000Z"}, {"x-note", "  a   b "}}};
  const aws::SigningKey key("secret", "20250301", "eu-west-1", "sqs");
  const auto sign = [&](const char* path, const char* query) {
    return key.signature({"GET", path, query, headers, "", aws::amz_date(from_epoch_millis(1740823200000))});
  };
  EXPECT_EQ(sign("/", ""), "1950c9b157274980217cd5ce4af8df83f74003ece5e59c836805b6b7c9f2f67c");
  EXPECT_EQ(sign("/a%20b//./c/../d/", "b=x+y%2f&a=2&a=1&Z"),
            "2f07ecb2db3b8acbc9b1cfb48b47288a701ee92c6a8a1a971beeb38543420e0f");
}

class SettingsTest : public testing::Test {
 protected:
  Fallible<Settings> load(std::string_view config, const SettingFlags& flags = {}) {
    auto file = File::temporary();
    EXPECT_TRUE(file->write(config));
    variables["AWS_CONFIG_FILE"] = fmt::format("/proc/self/fd/{}", file->descriptor());
    return load_settings(flags, [&](const std::string& name) { return variables[name]; });
  }

  std::map<std::string, std::string> variables{{"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"}};
};

TEST_F(SettingsTest, AConfigFileMayBeTypedLoosely) {
  const auto settings = load(
      "\xef\xbb\xbf# mine\r\n\r\n  [ profile  \"a b\" ]\r\n  Region=eu-west-1 \r\n  s3 =\r\n    region = other\r\n"
      "  use_fips_endpoint: True",
      {.profile = "a b"});
  EXPECT_EQ(settings->region, "eu-west-1");
  EXPECT_TRUE(settings->fips);
  EXPECT_TRUE(load("[default]\nregion\n").error().message.contains("line 2"));
}

TEST_F(SettingsTest, TheMostSpecificEndpointWins) {
  const std::string config = "[default]\nendpoint_url = http://profile\n";
  const std::string with_services = config + "services = s\n[services s]\nsqs =\n  endpoint_url = http://service\n";
  EXPECT_EQ(load("", {.fallback_endpoint = "http://queue"})->endpoint(), "http://queue");
  EXPECT_EQ(load(config, {.fallback_endpoint = "http://queue"})->endpoint(), "http://profile");
  EXPECT_EQ(load(with_services)->endpoint(), "http://service");
  EXPECT_FALSE(load(config + "services = missing\n"));
  variables["AWS_ENDPOINT_URL"] = "http://variable";
  EXPECT_EQ(load(with_services)->endpoint(), "http://variable");
  variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "true";
  EXPECT_EQ(load(with_services)->endpoint(), "");
  EXPECT_EQ(load(with_services, {.endpoint = "http://flag"})->endpoint(), "http://flag");
  EXPECT_FALSE(load("", {.endpoint = "localhost:4566"}));
}

TEST_F(SettingsTest, OtherServicesFollowTheQueuesOffAws) {
  variables["AWS_ENDPOINT_URL_SQS"] = "http://queues";
  variables["AWS_ENDPOINT_URL_CLOUDWATCH"] = "http://alarms";
  const auto settings = load("[default]\nservices = s\n[services s]\nlambda =\n  endpoint_url = http://functions\n");
  EXPECT_EQ(settings->endpoint(Api::sns), "http://queues");
  EXPECT_EQ(settings->endpoint(Api::lambda), "http://functions");
  EXPECT_EQ(settings->endpoint(Api::cloudwatch), "http://alarms");
  EXPECT_EQ(load("", {.endpoint = "https://vpce-1.sqs.sa-east-1.vpce.amazonaws.com"})->endpoint(Api::sns), "");
}

TEST_F(SettingsTest, AProfileWithARoleDoesNotUseItsOwnKeys) {
  const std::string config = "[default]\naws_access_key_id = K\naws_secret_access_key = S\n";
  EXPECT_EQ(load(config)->keys->access_key_id, "K");
  EXPECT_FALSE(load(config + "role_arn = arn:aws:iam::1:role/r\n")->keys);
}

TEST_F(SettingsTest, OnlyALoopbackEndpointNeedsNoKeysOrRegion) {
  const auto local = load("", {.endpoint = "http://127.0.0.1:4566"});
  EXPECT_TRUE(local->keys);
  EXPECT_EQ(local->region, "us-east-1");
  EXPECT_FALSE(load("", {.endpoint = "http://127.example"})->keys);
  EXPECT_FALSE(load("")->keys);
}

TEST(Message, IsReadAsOtherToolsWriteIt) {
  JsonParser parser;
  const auto read = [&](const char* text) { return read_message(parser.parse(text).value()); };
  EXPECT_EQ(read(R"({"Body":"b","ExpiresAt":1.8e12})")->expires, from_epoch_millis(1'800'000'000'000));
  EXPECT_EQ(read(R"({"Body":"b","ExpiresAt":"n/a"})")->expires, std::nullopt);
  const auto shouted = read(R"({"Body":"b","MessageAttributes":{"k":{"DataType":"BINARY","BinaryValue":"AA=="}}})");
  EXPECT_TRUE(shouted.error().message.contains(R"(DataType "BINARY")"));
}

RC_GTEST_PROP(Json, AStringComesBackAndCannotAffectATerminal, ()) {
  const std::vector<std::string> pieces{"plain text", "\"",           "\\",           "\n",
                                        "\x1b",       "\x7f",         "\xc2\x9b",     "\xc2\xa9",
                                        {'\0'},       "\xe2\x82\xac", "\xe2\x80\xa8", "\xf0\x9f\x98\x80"};
  std::string text;
  for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
    text += piece;
  const std::string json = safe_for_terminal(JsonWriter().object().field("k", text).finish());
  RC_ASSERT(printable(json) == json);
  JsonParser parser;
  RC_ASSERT(parser.parse(json).value()["k"].text() == text);
}

}  // namespace
}  // namespace nixie::client
