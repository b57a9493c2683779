#include "delivery/mail.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"
#include "topic/envelope.h"

namespace nixie::delivery {
namespace {

// The client waits for the server's verdict on one mail at a time.
constexpr std::chrono::seconds mail_timeout{25};
static_assert(Mailer::most_open * mail_timeout < topic::letter_lease(true));

// Anything but short, plain ASCII goes as RFC 2047's encoded words, so no text can end its header.
std::string header_text(std::string_view given, std::string_view plain_signs) {
  std::string whole = printable(given);
  if (whole.size() < 900 && is_alphanumeric_or(whole, plain_signs) && !whole.contains("=?")) return whole;
  std::string words;
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view part = truncate_utf8(rest, 39);
    words += fmt::format("{}=?UTF-8?B?{}?=", words.empty() ? "" : "\r\n ", to_base64(part));
    rest.remove_prefix(part.size());
  }
  return words;
}

std::string subject_of(const topic::Envelope& envelope) {
  if (envelope.type == "SubscriptionConfirmation") return "Nixie Notification - Subscription Confirmation";
  if (envelope.type == "UnsubscribeConfirmation") return "Nixie Notification - Unsubscribe Confirmation";
  return envelope.subject.value_or("Nixie Notification Message");
}

std::string prose_of(const topic::Envelope& envelope) {
  if (envelope.type == "SubscriptionConfirmation") {
    return fmt::format(
        "You have chosen to subscribe to the topic:\n{}\n\nTo confirm, visit this link within two days. If this was in "
        "error, no action is needed.\n{}\n",
        envelope.topic_arn, envelope.subscribe_url.value_or(""));
  }
  if (envelope.type == "UnsubscribeConfirmation") {
    return fmt::format(
        "You will get no more notifications from the topic:\n{}\n\nIf this was in error, visit this link within two "
        "days.\n{}\n",
        envelope.topic_arn, envelope.subscribe_url.value_or(""));
  }
  if (!envelope.unsubscribe_url) return envelope.message;
  return fmt::format("{}\n\n--\nTo stop receiving notifications from this topic, visit this link:\n{}\n",
                     envelope.message, *envelope.unsubscribe_url);
}

// Base64 keeps long lines and lone dots whole. Text is to have CRLF line ends under it.
std::string encoded_body(std::string_view text) {
  std::string canonical;
  for (const char c : text) {
    if (c == '\n' && !canonical.ends_with('\r')) canonical += '\r';
    canonical += c;
  }
  constexpr std::size_t line_bytes = 57;
  std::string lines;
  for (std::size_t start = 0; start < canonical.size(); start += line_bytes) {
    lines.append(to_base64(std::string_view(canonical).substr(start, line_bytes))).append("\r\n");
  }
  return lines;
}

}  // namespace

void Mailer::operator()(http::Client& client, const queue::QueueName& subscription, const topic::Round& round,
                        const queue::Message& letter, Carrier::Done done) const {
  const std::string_view body = queue::Content::decode(letter.content).body;
  const topic::Envelope envelope = topic::Envelope::of_json(body);
  // A second try has the same id, by which a mailbox can tell that it is a repeat.
  const std::uint64_t id = hash64(body, hash64(subscription.arn(), letter.redrives));
  const std::string text = fmt::format(
      "From: {} <{}>\r\nTo: {}\r\nSubject: {}\r\nDate: {}\r\nMessage-ID: <{:016x}{}>\r\nAuto-Submitted: "
      "auto-generated\r\n"
      "MIME-Version: 1.0\r\nContent-Type: text/plain; charset=UTF-8\r\nContent-Transfer-Encoding: base64\r\n\r\n{}",
      header_text(round.display_name.empty() ? "Nixie Notifications" : round.display_name, " -_"), from, round.endpoint,
      header_text(subject_of(envelope), R"( !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)"),
      format_utc(wall_time(), "%a, %d %b %Y %H:%M:%S +0000"), id, from.substr(from.find('@')),
      encoded_body(round.protocol == topic::Protocol::email ? prose_of(envelope) : body));
  client.send({server.url, from, round.endpoint, share(text), server.encrypted, mail_timeout},
              [done = std::move(done)](const auto& reply) mutable {
                if (reply) return done("", false);
                done(printable(reply.error().message), reply.error().sent && reply.error().permanent);
              });
}

}  // namespace nixie::delivery
