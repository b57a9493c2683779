#include <algorithm>

#include "base/digest.h"
#include "base/encoding.h"
#include "client/nixie.h"
#include "redrive/sink.h"

namespace nixie::redrive {
namespace {

using client::BatchResult;
using client::Called;
using Entry = client::EntryResult::State;

class FunctionSink final : public Sink {
 public:
  FunctionSink(Effect effect, Consume consume) : Sink({.effect = effect}), consume_(std::move(consume)) {}

  void deliver(std::span<const Letter> letters, Done done) override {
    const Fallible<> consumed = consume_(letters);
    done({letters.size(), consumed ? Receipt() : Receipt{Receipt::State::fatal, consumed.error().message}});
  }

 private:
  Consume consume_;
};

class QueueSink final : public Sink {
 public:
  QueueSink(client::Sqs& sqs, std::string scope)
      : Sink({.effect = Effect::send,
              .max_entries = aws::max_batch_entries,
              .max_bytes = aws::max_message_bytes,
              .max_calls = 48,
              .keeps_order = false}),
        sqs_(sqs),
        scope_(std::move(scope)) {}

  void deliver(std::span<const Letter> letters, Done done) override {
    const client::QueueArn queue = *client::QueueArn::parse(letters.front().destination);
    std::vector<client::Outgoing> entries;
    for (const Letter& letter : letters) {
      entries.push_back({&letter.message, client::is_fifo(queue.resource) ? deduplication_id(letter) : ""});
    }
    sqs_.send(queue, entries, [letters, done = std::move(done)](Called<BatchResult> results) mutable {
      std::vector<Receipt> receipts;
      receipts.reserve(letters.size());
      for (std::size_t i = 0; i < letters.size(); ++i) {
        receipts.push_back(results ? receipt_of((*results)[i], letters[i]) : receipt_of(results.error(), letters));
      }
      done(std::move(receipts));
    });
  }

 private:
  // The same on a retry, and never the producer's, which the queue may still remember and discard the message for.
  [[nodiscard]] std::string deduplication_id(const Letter& letter) const {
    const client::Message& message = letter.message;
    const std::string text =
        fmt::format("{}\n{}\n{}\n{}", scope_, letter.key, aws::md5_of(message.attributes), message.body);
    return to_hex(sha256(text).view());
  }

  static Receipt receipt_of(client::EntryResult& result, const Letter& letter) {
    if (result.state == Entry::unanswered) return {Receipt::State::retry, "the reply does not mention it", true};
    if (result.state == Entry::transient) return {Receipt::State::retry, std::move(result.reason)};
    if (result.state == Entry::refused) return {Receipt::State::failed, std::move(result.reason)};
    if (result.md5 != letter.message.body_md5()) return {Receipt::State::failed, "its body changed on the way", true};
    return {Receipt::State::done, std::move(result.message_id)};
  }

  static Receipt receipt_of(const client::CallError& error, std::span<const Letter> letters) {
    State state = letters.size() > 1 ? Receipt::State::retry_alone : Receipt::State::failed;
    if (error.kind == client::CallError::Kind::transient) state = Receipt::State::retry_call;
    if (error.kind == client::CallError::Kind::denied) state = Receipt::State::fatal;
    if (error.kind == client::CallError::Kind::no_such_queue) state = Receipt::State::failed;
    return {state, error.message, error.in_doubt};
  }

  client::Sqs& sqs_;
  std::string scope_;
};

class NixieSink final : public Sink {
 public:
  NixieSink(client::Sqs& sqs, client::QueueArn dlq)
      : Sink({.effect = Effect::move,
              .max_entries = client::max_nixie_entries,
              .max_bytes = aws::max_message_bytes,
              .max_calls = client::is_fifo(dlq.resource) ? 1U : 3U}),
        sqs_(sqs),
        dlq_(std::move(dlq)) {}

  void deliver(std::span<const Letter> letters, Done done) override {
    std::vector<client::Moving> entries;
    entries.reserve(letters.size());
    for (const Letter& letter : letters) entries.push_back({&letter.message, letter.edited});
    auto on_reply = [size = letters.size(), done = std::move(done)](Called<BatchResult> results) mutable {
      if (!results) {
        const client::CallError& error = results.error();
        const bool fatal =
            error.kind == client::CallError::Kind::transient || error.kind == client::CallError::Kind::denied;
        return done({size, {fatal ? Receipt::State::fatal : Receipt::State::failed, error.message, error.in_doubt}});
      }
      std::vector<Receipt> receipts(size);
      for (std::size_t i = 0; i < size; ++i) {
        const client::EntryResult& result = (*results)[i];
        if (result.state == Entry::done) continue;
        receipts[i] = {result.code == client::stale_selection ? Receipt::State::gone : Receipt::State::failed,
                       result.reason};
      }
      done(std::move(receipts));
    };
    client::redrive_messages(sqs_, dlq_, letters.front().destination, entries, std::move(on_reply));
  }

 private:
  client::Sqs& sqs_;
  client::QueueArn dlq_;
};

}  // namespace

std::unique_ptr<Sink> function_sink(Sink::Effect effect, Consume consume) {
  return std::make_unique<FunctionSink>(effect, std::move(consume));
}

std::unique_ptr<Sink> queue_sink(client::Sqs& sqs, std::string scope) {
  return std::make_unique<QueueSink>(sqs, std::move(scope));
}

std::unique_ptr<Sink> nixie_sink(client::Sqs& sqs, client::QueueArn dlq) {
  return std::make_unique<NixieSink>(sqs, std::move(dlq));
}

}  // namespace nixie::redrive
