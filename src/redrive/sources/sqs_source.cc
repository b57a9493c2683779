#include <algorithm>

#include "redrive/sources/ending.h"
#include "redrive/sources/holdings.h"
#include "redrive/sources/sources.h"

namespace nixie::redrive {
namespace {

using namespace std::chrono_literals;
using client::Called;

constexpr std::size_t batch = aws::max_batch_entries;
constexpr std::size_t max_polls = 48;
constexpr std::size_t max_held = 119'000;  // SQS allows about 120,000 in flight, and then polls just look empty
constexpr std::size_t remembered_redrives = 200'000;
constexpr std::uint32_t polls_before_check = 3;

class SqsSource final : public Source {
 public:
  SqsSource(client::Sqs& sqs, const client::QueueInfo& queue, std::chrono::seconds lease, Notify notify)
      : Source({.removes = true, .kept_blocks_group = true}),
        sqs_(sqs),
        queue_(queue.arn),
        lease_(lease),
        notify_(std::move(notify)),
        holdings_(sqs, queue.arn, lease, report) {
    report.expected = queue.depth.total();
  }

  void read(std::size_t room) override {
    if (report.exhausted || checking_ || Clock::now() < next_poll_) return;
    const bool settled = polls_ == 0 && holdings_.unsettled() == 0;
    if (fruitless_ >= polls_before_check) {
      if (settled) return check_depth();
      if (holdings_.unsettled() == 0 || remaining() == 0) return;
    }
    if (over_limit_ || holdings_.size() + asked_ >= max_held) {
      if (settled) give_up(fmt::format("SQS lets about 120,000 be in flight, and dlq held {}", holdings_.size()));
      return;
    }
    while (polls_ < poll_limit() && room >= asked_ + (polls_ == 0 ? 1 : batch)) poll(std::min(room - asked_, batch));
  }

  void keep(const Letter& letter) override { holdings_.keep(letter.key); }

  void remove(const Letter& letter, const std::string& new_id) override {
    if (!new_id.empty()) redriven_.insert(new_id);
    holdings_.remove(letter.key);
  }

  void tend() override { holdings_.tend(); }
  [[nodiscard]] std::size_t removing() const override { return holdings_.removing(); }

  // An open poll is not abandoned: SQS might still give it messages, and hide them for a whole lease.
  bool close() override {
    if (polls_ > 0 || checking_) return false;
    holdings_.release();
    return holdings_.idle();
  }

 private:
  [[nodiscard]] std::uint64_t remaining() const { return report.expected - std::min(seen_, report.expected); }

  // No more than are likely to be answered at once, so that none is left waiting at the end.
  [[nodiscard]] std::size_t poll_limit() const {
    if (fruitless_ >= polls_before_check) return 1;
    const std::uint64_t useful = seen_ > report.expected ? (seen_ - report.expected) / 100 : remaining() / batch;
    return std::clamp<std::size_t>(std::min(useful, seen_ / batch * 2), 1, max_polls);
  }

  void poll(std::size_t count) {
    // A short poll can miss messages, so it only confirms what the depths say.
    const bool is_long = remaining() > 0 || disagreed_;
    ++polls_;
    asked_ += count;
    sqs_.receive(queue_, {count, is_long ? 1s : 0s, lease_},
                 [this, count, is_long](Called<std::vector<client::Message>> messages) {
                   --polls_;
                   asked_ -= count;
                   if (messages) return on_messages(*messages, is_long);
                   if (messages.error().code != "OverLimit") return report.fail(messages.error());
                   over_limit_ = true;
                 });
  }

  void on_messages(std::vector<client::Message>& messages, bool was_long) {
    const std::uint64_t seen_before = seen_;
    for (client::Message& message : messages) {
      if (!holdings_.take(message)) continue;
      const bool bounced = redriven_.contains(message.id);
      if (bounced || is_newcomer(message)) {
        holdings_.keep(message.id);
        ++report.newcomers;
        report.bounced += bounced ? 1 : 0;
        continue;
      }
      ++seen_;
      std::string key = message.id;
      report.arrived.push_back({.message = std::move(message), .key = std::move(key)});
    }
    const bool fruitful = seen_ > seen_before;
    fruitless_ = fruitful ? 0 : fruitless_ + 1;
    empty_long_polls_ = fruitful ? 0 : empty_long_polls_ + (was_long ? 1 : 0);
    if (fruitful) last_progress_ = Clock::now();
    if (messages.empty() && fruitless_ >= polls_before_check && was_long) next_poll_ = Clock::now() + 50ms;
    if (const std::uint64_t lost = sqs_.connection().troubles().lost_replies; lost != lost_replies_) {
      lost_replies_ = lost;
      last_loss_ = Clock::now();
    }
  }

  [[nodiscard]] bool is_newcomer(const client::Message& message) const {
    const Timestamp sent = message.sent().value_or(Timestamp());
    // A time in the future shows that the clocks disagree, and then only the count can tell.
    return sent > started_ && (sent <= sqs_.connection().server_time() + 2s || remaining() == 0);
  }

  void check_depth() {
    checking_ = true;
    sqs_.describe(queue_, [this](Called<client::QueueInfo> info) {
      checking_ = false;
      info ? on_depth(info->depth) : report.fail(info.error());
    });
  }

  void on_depth(const client::Depth& depth) {
    const Instant now = Clock::now();
    const Ending ending = judge_ending({.depth = depth,
                                        .expected = report.expected,
                                        .seen = seen_,
                                        .held = holdings_.size(),
                                        .newcomers = report.newcomers,
                                        .empty_long_polls = empty_long_polls_,
                                        .quiet = std::chrono::floor<Duration>(now - last_progress_),
                                        .may_reappear = now < std::max(last_progress_, last_loss_) + lease_ + 2s,
                                        .fifo = client::is_fifo(queue_.resource)});
    report.exhausted = ending == Ending::done;
    disagreed_ = true;
    fruitless_ = polls_before_check - 1;
    if (ending == Ending::give_up) give_up(obstacle(depth));
    if (ending == Ending::await_hidden && empty_long_polls_ > 1 && !std::exchange(announced_wait_, true)) {
      notify_(fmt::format("{} more are counted as in flight; waiting up to {}s for them to come back",
                          depth.in_flight - holdings_.size(), lease_.count()));
    }
  }

  [[nodiscard]] std::string obstacle(const client::Depth& depth) const {
    if (client::is_fifo(queue_.resource) && holdings_.size() > 0) {
      return "SQS hides what lies behind a kept message of the same FIFO group";
    }
    if (depth.visible == 0) return "another consumer holds them, or they are delayed";
    return "SQS counts them, but its polls keep coming back empty";
  }

  void give_up(std::string reason) {
    report.exhausted = true;
    report.unreached = remaining();
    report.why_unreached = std::move(reason);
  }

  client::Sqs& sqs_;
  client::QueueArn queue_;
  std::chrono::seconds lease_;
  Notify notify_;
  Holdings holdings_;
  IdSet redriven_{remembered_redrives};
  Timestamp started_ = sqs_.connection().server_time();
  Instant last_progress_ = Clock::now();
  Instant last_loss_;
  Instant next_poll_;
  std::uint64_t seen_ = 0;
  std::uint64_t lost_replies_ = 0;
  std::size_t polls_ = 0;
  std::size_t asked_ = 0;
  std::uint32_t fruitless_ = 0;  // polls in a row
  std::uint32_t empty_long_polls_ = 0;
  bool checking_ = false;
  bool disagreed_ = false;
  bool over_limit_ = false;
  bool announced_wait_ = false;
};

}  // namespace

std::unique_ptr<Source> sqs_source(client::Sqs& sqs, const client::QueueInfo& queue, std::chrono::seconds lease,
                                   Notify notify) {
  return std::make_unique<SqsSource>(sqs, queue, lease, std::move(notify));
}

}  // namespace nixie::redrive
