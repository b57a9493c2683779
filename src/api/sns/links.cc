// The links in envelopes and mail. They need no keys: two carry a token, and the certificate is public.
#include "api/draft.h"
#include "api/endpoints.h"
#include "api/sns/shapes.h"
#include "shard/ask.h"
#include "topic/subscribe.h"

namespace nixie::api {
namespace sns {
namespace {

constexpr std::string_view confirm_link = "/?Action=ConfirmSubscription&";
constexpr std::string_view unsubscribe_link = "/?Action=Unsubscribe&";

// A signed request of the same shape is an ordinary action.
bool is_link(const http::Request& request) {
  const std::string& target = request.target;
  if (request.method != "GET" && (request.method != "POST" || !target.starts_with(unsubscribe_link))) return false;
  if (target.starts_with(topic::Signer::path_start)) return true;
  return (target.starts_with(confirm_link) || target.starts_with(unsubscribe_link)) && target.contains("&Token=") &&
         !request.header("authorization") && !target.contains("X-Amz-Credential=");
}

queue::Outcome<std::string> certificate_at(queue::Catalog& catalog, queue::Turn& /*turn*/, const std::string& path) {
  const auto& signer = catalog.annex<Topics>().signer();
  if (signer && signer->certificate_path() == path) return signer->certificate();
  return aws::error(aws::Code::sns_not_found, "Certificate does not exist");
}

Reply<http::Response> serve_certificate(Call& call) {
  auto asked = shard::ask<certificate_at>(call, *call.shards.front(), std::string(call.request.path()));
  auto certificate = co_await asked;
  NIXIE_CO_TRY(certificate);
  co_return http::Response{.content_type = "application/x-pem-file", .body = std::move(*certificate)};
}

// A person gets a sentence, and a program the reply of the action.
http::Response link_reply(const http::Request& request, const char* action, std::string sentence,
                          SubscriptionReply* result) {
  if (request.header("accept").value_or("").contains("text/html")) {
    return {.content_type = "text/plain; charset=utf-8", .body = std::move(sentence)};
  }
  constexpr auto structure = aws::Writer::Container::structure;
  const std::string envelope = fmt::format("{}Response", action);
  Draft draft(Format::xml, sns_service());
  draft.begin_envelope(envelope, sns_service().xml_namespace);
  if (result != nullptr) aws::encode(*draft.writer, fmt::format("{}Result", action).c_str(), *result);
  draft.writer->begin(structure, "ResponseMetadata");
  draft.writer->text("RequestId", draft.request_id);
  draft.writer->end(structure, "ResponseMetadata");
  draft.writer->end(structure, envelope.c_str());
  return std::move(draft.response);
}

// Mail scanners visit every link, and would silence an alarm.
http::Response unsubscribe_form() {
  http::Response page{.content_type = "text/html; charset=utf-8",
                      .body =
                          "<!doctype html><title>Unsubscribe</title><form method=post>"
                          "<p>Stop the notifications from this topic?<p><button>Unsubscribe</button></form>\n"};
  page.add_header("Content-Security-Policy", "default-src 'none'; form-action 'self'; frame-ancestors 'none'");
  return page;
}

Reply<http::Response> follow_link(Call& call) {
  aws::QueryDocument query;
  NIXIE_CO_TRY(query.add(call.request.query()));
  const bool confirming = call.request.target.starts_with(confirm_link);
  const std::string_view arn = query.text(confirming ? "TopicArn" : "SubscriptionArn");
  const std::string_view token = query.text("Token");
  if (const auto name = queue::QueueName::of_resource(arn)) call.region = name->region();
  if (confirming) {
    if (!query.text("AuthenticateOnUnsubscribe").empty()) {
      co_return invalid_parameter("AuthenticateOnUnsubscribe Reason: It needs a signed request.");
    }
    auto confirmation = confirm_with_token(call, arn, token, false);
    auto confirmed = co_await confirmation;
    NIXIE_CO_TRY(confirmed);
    co_return link_reply(call.request, "ConfirmSubscription", fmt::format("You are now subscribed to {}.\n", arn),
                         &*confirmed);
  }
  const std::string secret = topic::new_secret();
  bool asks_first = false;
  auto withdrawal = until_ended([&](Ending& ending) {
    return on_subscription(call, arn, [&](Topics& topics, Subscription& subscription, queue::Turn& turn) {
      asks_first = is_mail(subscription.protocol) && call.request.method == "GET";
      return ending.note(asks_first ? true : withdraw(topics, subscription, token, secret, ending.began(turn), turn));
    });
  });
  NIXIE_CO_TRY(co_await withdrawal);
  if (asks_first) co_return unsubscribe_form();
  co_return link_reply(call.request, "Unsubscribe", "You are no longer subscribed.\n", nullptr);
}

Task<http::Response> serve_link(Call& call) {
  auto work = call.request.path() == "/" ? follow_link(call) : serve_certificate(call);
  auto response = co_await work;
  co_return response ? std::move(*response) : write_error(call.request, sns_service(), response.error());
}

}  // namespace
}  // namespace sns

const Endpoint sns_links_endpoint{.claims = sns::is_link, .serve = sns::serve_link, .open_to_other_sites = true};

}  // namespace nixie::api
