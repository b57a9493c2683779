#include <algorithm>

#include "client/nixie.h"
#include "redrive/sinks/sinks.h"

namespace nixie::redrive {

namespace {

using client::BatchResult;
using client::Called;
using Entry = client::EntryResult::State;

class NixieSink final : public Sink {
 public:
  NixieSink(client::Sqs& sqs, client::QueueArn dlq)
      : Sink({.effect = Effect::move,
              .max_entries = 250,  // other queues' commits wait behind a move's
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
    const std::string& destination = letters.front().destination;
    // Only a queue is sure to be accepted by name.
    const bool home = !destination.contains(":sqs:") && std::ranges::all_of(letters, [&](const Letter& letter) {
      return letter.message.death && letter.message.death->source_arn == destination;
    });
    client::redrive_messages(sqs_, dlq_, home ? "" : destination, entries, std::move(on_reply));
  }

 private:
  client::Sqs& sqs_;
  client::QueueArn dlq_;
};

}  // namespace

std::unique_ptr<Sink> nixie_sink(client::Sqs& sqs, client::QueueArn dlq) {
  return std::make_unique<NixieSink>(sqs, std::move(dlq));
}

}  // namespace nixie::redrive
