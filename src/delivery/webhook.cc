#include "delivery/webhook.h"

#include "base/text.h"
#include "topic/forwarding.h"

namespace nixie::delivery {
namespace {

constexpr std::chrono::seconds webhook_timeout{15};
static_assert(webhook_timeout < topic::letter_lease(false));

std::string refusal_of(const http::Client::Reply& reply) {
  if (reply.status / 100 == 3) return fmt::format("HTTP {}: redirects are not followed", reply.status);
  return fmt::format("HTTP {}{}{}", reply.status, reply.body.empty() ? "" : ": ", printable(reply.body));
}

}  // namespace

void call_webhook(http::Client& client, const queue::QueueName& subscription, const topic::Round& round,
                  const queue::Message& letter, Carrier::Done done) {
  const queue::Content content = queue::Content::decode(letter.content);
  const topic::Label label = topic::Label::of(content);
  http::Client::Request request{
      .url = round.endpoint,
      .headers = {"Content-Type: " + round.content_type, "User-Agent: Amazon Simple Notification Service Agent",
                  fmt::format("x-amz-sns-message-type: {}", label.type),
                  fmt::format("x-amz-sns-message-id: {}", label.message_id), "x-amz-sns-topic-arn: " + round.topic_arn},
      .body = share(std::string(content.body)),
      .timeout = webhook_timeout};
  if (label.type != "SubscriptionConfirmation")
    request.headers.push_back("x-amz-sns-subscription-arn: " + subscription.arn());
  if (label.raw) request.headers.emplace_back("x-amz-sns-rawdelivery: true");
  if (!content.trace_header.empty()) request.headers.push_back("X-Amzn-Trace-Id: " + printable(content.trace_header));

  // An expired certificate is soon replaced, so no failure to connect is final.
  client.post(std::move(request), [done = std::move(done)](const auto& reply) mutable {
    if (!reply) return done(printable(reply.error().message), false);
    done(reply->status / 100 == 2 ? "" : refusal_of(*reply), reply->status < 500 && reply->status != 429);
  });
}

}  // namespace nixie::delivery
