// What dead letters hold, and the expressions that select and edit them.
#include "base/text.h"
#include "redrive/jq/expression.h"
#include "redrive/jq/expression_text.h"
#include "redrive/notification.h"
#include "target.h"
#include "topic/envelope.h"
#include "triage/causes/error_pattern.h"
#include "triage/causes/summarizer.h"
#include "triage/document.h"
#include "triage/envelope.h"
#include "triage/predicate.h"

namespace nixie::fuzz {
namespace {

const Target envelope(
    "envelope",
    {R"({"Records":[{"EventSource":"aws:sns","Sns":{"Type":"Notification","TopicArn":"t","Message":"{\"a\":1}"}}]})",
     R"({"requestContext":{"condition":"RetriesExhausted","functionArn":"f"},"responsePayload":{"errorType":"E",)"
     R"("errorMessage":"m"},"requestPayload": {"Type":"Notification","TopicArn":"t","Message":"\u00e9"}})"},
    [](std::string_view input) {
      const auto unwrapped = triage::unwrap(input);
      if (!unwrapped) return;
      invariant(triage::rewrap(input, unwrapped->payload).value() == input);
      invariant(triage::unwrap(triage::rewrap(input, "[1]").value()).value().payload == "[1]");
    });

// The server and dlq each turn a dead letter into the event that its function was to get.
const Target notification(
    "notification",
    {R"({"Type":"Notification","MessageId":"i","TopicArn":"t","Message":"m\u00e9","SigningCertURL":"c",)"
     R"("UnsubscribeURL":"/?SubscriptionArn=a%3Ab&c","MessageAttributes":{"a":{"Type":"Binary","Value":"AAE="}}})"},
    [](std::string_view input) {
      if (!aws::is_message_text(input)) return;
      const client::Message message{.body = std::string(input)};
      topic::Envelope read = topic::Envelope::of_json(input);
      invariant(topic::Envelope::of_event(read.event_json("s")).json() == read.json());
      if (!redrive::Notification::read(input)) return;
      const auto event = triage::unwrap(redrive::event_of(message, {.arn = "s"}));
      invariant(event.has_value());
      for (const std::string& header : redrive::webhook_headers(message, {})) invariant(!header.contains('\n'));
    });

// The pattern of some errors selects each of them.
const Target error_pattern("error-pattern", {"order 12 (a-1.b2) failed\norder 345 (c3) failed"},
                           [](std::string_view input) {
                             const auto errors = parts_of<2>(input);
                             if (!is_utf8(input) || errors[0].empty()) return;
                             std::array<triage::MaskedError, 2> masked;
                             for (const int i : {0, 1}) masked.at(i).assign(errors.at(i));
                             const bool alike = masked[0].fixed == masked[1].fixed;
                             triage::ErrorPattern pattern(masked[0]);
                             if (alike) pattern.admit(masked[1]);
                             const auto test = triage::Predicate::parse(pattern.test()).value();
                             invariant(test.selects({.error = errors[0]}) == true);
                             if (!errors[1].empty()) invariant(test.selects({.error = errors[1]}) == alike);
                           });

// Each line is an error, a tab and a body, and stands for several messages.
const Target summary("summary",
                     {"timeout after 30 s\t{}\ntimeout after 31 s\tx",
                      "\t{\"a\":[{\"b\":1}],\"c\":\"x\"}\n\t{\"a\":null}",
                      "\t{\"m\":\"bad\",\"n\":1}\n\t{\"m\":\"ok\",\"n\":null}\n\t{\"m\":\"ok\",\"n\":-2.5}",
                      "\t{\"a\":\"NaN\"}\n\t{\"a\n\t[1]\n\t",
                      "\t{\"tenant\":\"a\",\"k\":{\"\\\"\":true}}\n\t{\"tenant\":\"a\",\"k\":\"\"}"},
                     [](std::string_view input) {
                       constexpr std::uint64_t copies = 6;
                       std::vector<triage::DeadLetter> letters;
                       triage::Summarizer summarizer;
                       for (const std::string_view line : split(input.substr(0, 200), '\n')) {
                         if (letters.size() == 4) break;
                         const auto fields = split(line, '\t');
                         letters.push_back({.body = fields.back(), .error = fields.front()});
                         for (std::uint64_t copy = 0; copy < copies; ++copy) summarizer.add(letters.back());
                       }
                       const triage::Report report = summarizer.report();
                       invariant(triage::report_from_json(to_json(report)).value() == report);
                       std::uint64_t total = 0;
                       for (const triage::Cause& cause : report.causes) {
                         total += cause.count;
                         const auto where = triage::Predicate::parse(cause.where).value();
                         const auto is_selected = [&](const triage::DeadLetter& letter) {
                           return where.selects(letter) == true;
                         };
                         invariant(!cause.exact || copies * std::ranges::count_if(letters, is_selected) == cause.count);
                       }
                       invariant(total == copies * letters.size());
                     });

const Target report(
    "report",
    {R"({"total":1,"sources":[{"name":null,"count":1}],"causes":[{"kind":"error","label":"l","count":1,)"
     R"("exact":true,"where":"w","first":1,"last":2,"expires":null,"sources":[],"reasons":[],"sample":)"
     R"({"id":"i","payload":"p","truncated":false,"error":"e"}}],"timeline":{"start":0,"step":1,"counts":[1]}})"},
    [](std::string_view input) {
      if (const auto read = triage::report_from_json(input)) {
        invariant(triage::report_from_json(to_json(*read)).value() == *read);
      }
    });

const Target predicate(
    "predicate",
    {R"(.body.a[0] >= 1 and ((try .body["b"].c catch null) | type == "string") or (.error | test("\\Ae [0-9]+\\z")))"
     "\n"
     R"({"a":[1.5],"b":{"c":"x"}})",
     R"(any(.body | arrays[] | objects | select(has("a"))["a"]; startswith("x") and utf8bytelength < 9) | not)"
     "\n"
     R"([{"a":"xy"},9007199254740993])"},
    [](std::string_view input) {
      const auto [text, body] = parts_of<2>(input);
      const redrive::ExpressionText scanned = redrive::scan_expression(text);
      invariant(!scanned.literals.empty() || scanned.program == text);
      const auto plain = triage::Predicate::parse(text);
      const auto negated = triage::Predicate::parse("(" + text + ") | not");
      if (!plain || !negated) return;
      const triage::DeadLetter letter{.body = body, .error = "e 1"};
      const auto verdict = plain->selects(letter);
      invariant(negated->selects(letter) == (verdict ? std::optional(!*verdict) : std::nullopt));
    });

// An edit keeps the text of all that it does not change.
const Target edit("edit", {R"({"a": [1.50, 9007199254740993, -1e400], "b\u00e9":{"c":"\/"}})"},
                  [](std::string_view input) {
                    static const auto expression = redrive::Expression::compile(".receives = 1").value();
                    const auto edited = expression->rewrite(triage::document_of({.body = input})).value();
                    const auto expected = triage::document_of({.body = input, .receives = 1});
                    invariant(edited == expected);
                  });

}  // namespace
}  // namespace nixie::fuzz
