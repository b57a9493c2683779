#include "delivery/addresses.h"

#include <optional>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "http/client.h"

namespace nixie::delivery {
namespace {

bool is_open(const std::string& text) {
  sockaddr_in four{.sin_family = AF_INET};
  if (inet_pton(AF_INET, text.c_str(), &four.sin_addr) == 1)
    return is_open_to_webhooks(reinterpret_cast<sockaddr&>(four));
  sockaddr_in6 six{.sin6_family = AF_INET6};
  EXPECT_EQ(inet_pton(AF_INET6, text.c_str(), &six.sin6_addr), 1) << text;
  return is_open_to_webhooks(reinterpret_cast<sockaddr&>(six));
}

TEST(Addresses, LinkLocalOnesAreClosedInEveryForm) {
  for (const char* closed : {"169.254.0.0", "169.254.169.254", "169.254.255.255", "fe80::1", "febf::1",
                             "::ffff:169.254.1.1", "64:ff9b::169.254.1.1", "fd00:ec2::254"}) {
    EXPECT_FALSE(is_open(closed)) << closed;
  }
  for (const char* open : {"169.253.255.255", "169.255.0.0", "127.0.0.1", "10.0.169.254", "::1", "fec0::1", "fe7f::1",
                           "::ffff:10.0.0.1", "a9fe::1", "fd00::1"}) {
    EXPECT_TRUE(is_open(open)) << open;
  }
}

TEST(Addresses, AWebhookUrlIsRefusedHoweverItSpellsALinkLocalHost) {
  for (const std::string host : {"169.254.1.1", "2851995905", "0xa9fe0101", "0251.0376.1.1", "169.254.257",
                                 "good.example@169.254.1.1", "[fe80::1%25eth0]", "[::ffff:a9fe:101]"}) {
    const auto checked = check_webhook_url("http://" + host + ":8080/x", "http");
    EXPECT_TRUE(!checked && checked.error().message.contains("link-local")) << host;
  }
  for (const char* url : {"http://", "http://a b/", "http://a/\r\nX: y", "http://a:99999/", "ftp://a/", "https://a/"}) {
    EXPECT_FALSE(check_webhook_url(url, "http")) << url;
  }
  EXPECT_TRUE(check_webhook_url("HTTPS://user:169.254.1.1@hooks.example/169.254.1.1?a=b", "https"));
}

TEST(Addresses, MailIsEncryptedUnlessItStaysOnThisMachineOrIsToldNotTo) {
  for (const char* url : {"smtp://mail.example", "smtp://ann:pw@10.0.0.1:587", "smtp://127.example"}) {
    EXPECT_TRUE(MailServer::parse(url).value().encrypted) << url;
  }
  for (const char* url : {"smtp://localhost", "smtp://127.0.0.1:25", "smtp://[::1]", "smtp://mail.example?tls=off"}) {
    EXPECT_FALSE(MailServer::parse(url).value().encrypted) << url;
  }
  for (const char* url : {"mail.example", "smtps://mail.example?tls=off", "smtp://mail.example?tls=no"}) {
    EXPECT_FALSE(MailServer::parse(url)) << url;
  }
}

// With a rule of its own that closes everything, against a listener of its own.
TEST(Addresses, TheClientJudgesWhatANameResolvesToBeforeItConnects) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  ASSERT_TRUE(bind(listener, plain, size) == 0 && listen(listener, 1) == 0 && getsockname(listener, plain, &size) == 0);

  http::Client client("", [](const sockaddr&) { return false; });
  std::optional<std::string> outcome;
  client.post({fmt::format("http://localhost:{}/", ntohs(address.sin_port)), {}, share("x"), std::chrono::seconds(10)},
              [&](const auto& reply) { outcome = reply ? "a reply" : reply.error().message; });
  while (!outcome) client.run(std::chrono::milliseconds(10));
  EXPECT_EQ(outcome, "the address is not allowed");
  EXPECT_EQ(accept(listener, nullptr, nullptr), -1);
  close(listener);
}

}  // namespace
}  // namespace nixie::delivery
