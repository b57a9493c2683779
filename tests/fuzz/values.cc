// The small formats inside requests and flags.
#include <algorithm>

#include "aws/arn.h"
#include "aws/iso_time.h"
#include "aws/message_attributes.h"
#include "aws/sigv4.h"
#include "base/encoding.h"
#include "base/text.h"
#include "client/endpoint.h"
#include "delivery/addresses.h"
#include "functions/address.h"
#include "queue/receipt_handle.h"
#include "queue/tags.h"
#include "target.h"

namespace nixie::fuzz {
namespace {

const Target encodings("encodings", {"AAE=", "a%20b+c", "\xe2\x80\xae\x1b[2J\xc3"}, [](std::string_view input) {
  invariant(from_base64(to_base64(input)) == input);
  invariant(percent_decode(percent_encode(input), Plus::space) == input);
  if (const auto bytes = from_base64(input)) invariant(to_base64(*bytes).size() == input.size());
  if (const auto bytes = percent_decode(input, Plus::literal)) invariant(bytes->size() <= input.size());
  const std::string shown = printable(input);
  invariant(is_utf8(shown) && printable(shown) == shown && !shown.contains('\x1b'));
  if (is_utf8(input)) invariant(is_utf8(truncate_utf8(input, input.size() / 2)));
});

const Target times("times", {"1d2h30m5s250ms", "2030-01-31T12:00:00.123+01:00", "20300131T120000Z"},
                   [](std::string_view input) {
                     if (const auto span = parse_duration(input)) {
                       invariant(parse_duration(fmt::format("{}ms", span->count())) == span);
                     }
                     if (const auto time = aws::parse_iso_time(input); time > Timestamp() && input < "9999") {
                       invariant(aws::parse_iso_time(aws::iso_time(*time)) == time);
                     }
                     if (const auto time = aws::parse_amz_date(input); time > Timestamp() && input < "9999") {
                       invariant(aws::parse_amz_date(aws::amz_date(*time)) == time);
                     }
                   });

const Target arn("arn", {"arn:aws:sqs:cn-north-1:1:q.fifo", "arn:aws:lambda:r:1:function:f:$LATEST", "1:function:f:a"},
                 [](std::string_view input) {
                   if (const auto parts = aws::Arn::parse(input)) invariant(parts->text() == input);
                   if (const auto name = queue::QueueName::from_arn(input)) {
                     invariant(input.ends_with(name->name()) && !name->is_hidden());
                     invariant(queue::QueueName::of_resource(name->arn()) == name);
                   }
                   if (const auto address = functions::Address::parse(input, "r", "1")) {
                     invariant(functions::Address::from_arn(address->arn()).value().arn() == address->arn());
                   }
                 });

// As text only: nothing is looked up or connected to.
const Target address("address",
                     {"http://user:password@[::1]:80/a", "https://sqs.r.localhost:1/1/q", "smtp://127.1:25?tls=off",
                      "a.b+c@example.com"},
                     [](std::string_view input) {
                       const std::string text(input);
                       const bool plain = std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
                       invariant(plain ||
                                 !(delivery::check_webhook_url(text, "http") || delivery::is_mail_address(text)));
                       if (const auto server = delivery::MailServer::parse(text)) {
                         invariant(plain && !server->url.contains('?'));
                       }
                       if (const auto url = client::Url::parse(text)) {
                         invariant(url->path.starts_with('/') && !(url->is_loopback() && url->aws_region()));
                       }
                     });

const queue::QueueName handles_queue("r", "1", "q");

const Target receipt_handle("receipt-handle", {queue::ReceiptHandle{queue::QueueId{1}, 2, 3}.text(handles_queue)},
                            [](std::string_view input) {
                              const auto handle = queue::ReceiptHandle::parse(input, handles_queue);
                              if (handle) invariant(handle->text(handles_queue) == input);
                              invariant(!handle || !queue::ReceiptHandle::parse(input, {"r", "1", "other"}));
                            });

const Target attribute("attribute", {"n\nNumber.x\n-001.500", "n\nNumber\n+.5e-12", "a.b\nString\n\xc3\xa9"},
                       [](std::string_view input) {
                         const auto [name, type, value] = parts_of<3>(input);
                         aws::MessageAttributes attributes{{name, type, value}};
                         if (!aws::validate(attributes)) return;
                         aws::trim_numbers(attributes);
                         invariant(aws::validate(attributes).has_value());
                         const std::string& kept = attributes.front().value;
                         invariant(type.starts_with("Number") ? std::stold(kept) == std::stold(value) : kept == value);
                       });

const Target tag("tag",
                 {"nixie:retry\nbase=1s cap=5m", "nixie:replay\n Base=30s\tcap=1h30m attempts=3",
                  "nixie:on-expiry\ndead-letter", "nixie:max-length\n10000"},
                 [](std::string_view input) {
                   const auto [key, value] = parts_of<2>(input);
                   const auto config = queue::with_tags({.redrive = {{handles_queue, 1}}}, {{key, value}}, {});
                   if (!config) return;
                   const auto& [retry, replay, on_expiry, max_length] = config->policies;
                   invariant((retry || replay || on_expiry || max_length > 0U) == key.starts_with("nixie:"));
                   if (!retry && !replay) return;
                   const auto [base, cap] = retry ? *retry : replay->backoff;
                   invariant(base > Duration() && base <= cap && cap <= std::chrono::days(14));
                 });

}  // namespace
}  // namespace nixie::fuzz
