// Delivery through AWS's public APIs: to a queue, a topic, a function or a subscription's webhook.
#include <algorithm>

#include "base/digest.h"
#include "base/encoding.h"
#include "client/lambda.h"
#include "redrive/notification.h"
#include "redrive/sinks/sinks.h"

namespace nixie::redrive {
namespace {

class SendingSink final : public Sink {
  using Letters = std::span<const Letter>;
  using State = Receipt::State;

 public:
  SendingSink(client::Sqs& sqs, std::string scope, bool logs)
      : Sink({.effect = Effect::send,
              .max_entries = aws::max_batch_entries,
              .max_bytes = aws::max_message_bytes,
              .max_calls = 48,
              .keeps_order = false}),
        sqs_(sqs),
        scope_(std::move(scope)),
        logs_(logs) {}

  void deliver(Letters letters, Done done) override {
    const Letter& first = letters.front();
    const auto arn = aws::Arn::parse(first.endpoint());
    if (!arn) return post(first, std::move(done));
    if (arn->service == "lambda") return invoke(*arn, first, std::move(done));
    arn->service == "sns" ? publish(*arn, letters, std::move(done)) : send(*arn, letters, std::move(done));
  }

 private:
  void send(const client::QueueArn& queue, Letters letters, Done done) {
    std::vector<client::Outgoing> entries;
    for (const Letter& letter : letters) entries.push_back({&letter.message, deduplication_id(queue, letter)});
    sqs_.send(queue, entries, reading_batch(letters, true, std::move(done)));
  }

  void publish(const aws::Arn& topic, Letters letters, Done done) {
    std::vector<client::Publication> entries;
    for (const Letter& letter : letters) {
      entries.emplace_back(publication_of(letter.message)).deduplication_id = deduplication_id(topic, letter);
    }
    client::publish(sqs_.connection(), topic, entries, reading_batch(letters, false, std::move(done)));
  }

  void invoke(const aws::Arn& function, const Letter& letter, Done done) {
    const client::Message& message = letter.message;
    std::string event = letter.via != nullptr ? event_of(message, *letter.via) : event_of(message);
    client::invoke(sqs_.connection(), function, std::move(event), logs_,
                   [this, &message, done = std::move(done)](client::Called<client::Invocation> invocation) mutable {
                     done({invocation ? receipt_of(*invocation, message) : receipt_of(invocation.error(), 1)});
                   });
  }

  void post(const Letter& letter, Done done) {
    sqs_.connection().post(letter.endpoint(), webhook_headers(letter.message, *letter.via), letter.message.body,
                           [this, done = std::move(done)](client::Called<void> posted) mutable {
                             Receipt receipt = posted ? arrival("") : receipt_of(posted.error(), 1);
                             done({std::move(receipt)});
                           });
  }

  // The same on a retry, and never the producer's, which the queue may still remember and discard the message for.
  [[nodiscard]] std::string deduplication_id(const aws::Arn& destination, const Letter& letter) const {
    if (!client::is_fifo(destination.resource)) return "";
    const client::Message& message = letter.message;
    const std::string text =
        fmt::format("{}\n{}\n{}\n{}", scope_, letter.key, aws::md5_of(message.attributes), message.body);
    return to_hex(sha256(text).view());
  }

  client::Handler<client::BatchResult> reading_batch(Letters letters, bool has_digests, Done done) const {
    return [=, this, done = std::move(done)](client::Called<client::BatchResult> results) mutable {
      if (!results) return done({letters.size(), receipt_of(results.error(), letters.size())});
      std::vector<Receipt> receipts;
      receipts.reserve(letters.size());
      for (std::size_t i = 0; i < letters.size(); ++i) {
        client::EntryResult& result = (*results)[i];
        const bool changed = has_digests && result.state == client::EntryResult::State::done &&
                             result.md5 != letters[i].message.body_md5();
        receipts.push_back(changed ? Receipt{State::failed, "its body changed on the way", true} : receipt_of(result));
      }
      done(std::move(receipts));
    };
  }

  [[nodiscard]] Receipt arrival(std::string new_id) const {
    std::string log = logs_ ? "Redrive\n" + new_id : "";
    return {.text = std::move(new_id), .log = std::move(log)};
  }

  [[nodiscard]] Receipt receipt_of(client::EntryResult& result) const {
    using Entry = client::EntryResult::State;
    if (result.state == Entry::unanswered) return {State::retry, "the reply does not mention it", true};
    if (result.state == Entry::done) return arrival(std::move(result.message_id));
    return {result.state == Entry::transient ? State::retry : State::failed, std::move(result.reason)};
  }

  [[nodiscard]] Receipt receipt_of(client::Invocation& invocation, const client::Message& message) const {
    Receipt receipt{.text = invocation.request_id};
    if (!invocation.error.empty()) {
      client::JsonParser parser;
      const std::string error = parser.parse(invocation.response).value_or(client::Json())["errorMessage"].text();
      receipt = {State::failed, "the function failed: " + aws::excerpt(error.empty() ? invocation.error : error)};
    }
    if (!logs_) return receipt;
    std::ranges::replace(invocation.response, '\n', ' ');
    receipt.log = fmt::format("{}\n{}\n{}\n{}", message.id, invocation.error.empty() ? "Success" : invocation.error,
                              invocation.response, invocation.log);
    return receipt;
  }

  static Receipt receipt_of(const client::CallError& error, std::size_t letters) {
    using Kind = client::CallError::Kind;
    State state = letters > 1 ? State::retry_alone : State::failed;
    if (error.kind == Kind::transient) state = State::retry_call;
    if (error.kind == Kind::denied) state = State::fatal;
    if (error.kind == Kind::missing) state = State::failed;
    return {state, error.message, error.in_doubt};
  }

  client::Sqs& sqs_;
  std::string scope_;
  bool logs_;
};

}  // namespace

std::unique_ptr<Sink> sending_sink(client::Sqs& sqs, std::string scope, bool logs) {
  return std::make_unique<SendingSink>(sqs, std::move(scope), logs);
}

}  // namespace nixie::redrive
