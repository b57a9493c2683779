#include "redrive/pipeline.h"

#include <algorithm>
#include <thread>

#include "base/backoff.h"
#include "base/digest.h"
#include "redrive/bounce_watch.h"
#include "redrive/ledger.h"
#include "redrive/outbox.h"

namespace nixie::redrive {
namespace {

using namespace std::chrono_literals;
using Effect = Sink::Effect;
using State = Receipt::State;
using Stop = Outcome::Stop;

constexpr double min_window = 20;
constexpr double max_window = 4000;
constexpr double max_window_bytes = 16 << 20;
constexpr Duration tick = 50ms;
constexpr Backoff retry_backoff{.base = 50ms, .cap = 2s};
constexpr std::uint32_t max_entry_tries = 10;
constexpr std::size_t max_unproven = 3;

struct Delivery {
  std::vector<Letter> letters;
  Instant started;
  std::vector<Receipt> receipts;
};

class Pipeline {
 public:
  explicit Pipeline(Job job) : job_(std::move(job)) {
    if (job_.watched) watch_.emplace(job_.watched->depth.total());
    if (job_.sqs != nullptr) throttled_ = job_.sqs->connection().troubles().throttled;
    outcome_.expected = report_.expected;
  }

  Outcome run() {
    while (true) {
      now_ = Clock::now();
      wake_ = now_ + tick;
      for (Delivery& delivery : std::exchange(finished_, {})) settle(delivery);
      ledger_.collect_removals();
      look_around();
      if (wants_more()) job_.source.read(room());
      for (Letter& letter : std::exchange(report_.arrived, {})) admit(letter);
      ledger_.pass_over(std::exchange(report_.skipped, 0));
      if (stopping()) {
        for (const Letter& letter : outbox_.take_all()) ledger_.keep(letter);
      }
      dispatch();
      if (job_.journal != nullptr) ledger_.check(job_.journal->flush());
      const bool closed = !wants_more() && outbox_.size() + out_ == 0 && job_.source.close() && !measuring_;
      if (closed) break;
      job_.source.tend();
      job_.on_progress(outcome_);
      wait();
    }
    if (report_.fatal) ledger_.stop(Stop::error, report_.fatal->message);
    if (!report_.exhausted || cut_short_) ledger_.stop(Stop::limit);
    return ledger_.finish();
  }

 private:
  [[nodiscard]] bool stopping() const { return outcome_.stop != Stop::none; }
  [[nodiscard]] std::uint64_t limit_left() const { return job_.limit - std::min(spent_, job_.limit); }
  [[nodiscard]] bool wants_more() const {
    return !stopping() && !report_.exhausted && (limit_left() > 0 || ledger_.is_owed_any());
  }

  // Until one letter has been delivered and deleted, they go one at a time: a missing permission then costs one.
  [[nodiscard]] bool proven() const {
    const Effect effect = job_.sink.traits.effect;
    if (effect == Effect::look || effect == Effect::move) return true;
    return job_.source.traits.removes ? ledger_.removed() > 0 : outcome_.delivered > 0;
  }

  void look_around() {
    if (report_.fatal) ledger_.stop(Stop::error, report_.fatal->message);
    if (job_.interrupted()) ledger_.stop(Stop::interrupted);
    if (now_ >= job_.deadline) ledger_.stop(Stop::out_of_time);
    if (!proven() && job_.source.removing() == 0 && ledger_.undeleted() >= max_unproven) {
      ledger_.stop(Stop::error, "messages are delivered, but cannot be deleted. " + report_.why_undeleted);
    }
    if (job_.sqs != nullptr && std::exchange(throttled_, job_.sqs->connection().troubles().throttled) != throttled_) {
      job_.rate.failed(now_ - round_trip_, now_);
    }
    if (watch_ && wants_more() && BounceWatch::is_most(report_.bounced, outcome_.delivered)) {
      ledger_.stop(Stop::bouncing);
    }
    if (watch_ && !stopping() && !measuring_ && now_ >= next_measurement_) measure_depth();
  }

  void measure_depth() {
    measuring_ = true;
    job_.sqs->describe(job_.watched->arn, [this, removed = ledger_.removed()](client::Called<client::QueueInfo> info) {
      const Instant now = Clock::now();
      measuring_ = false;
      next_measurement_ = now + 1s;
      const auto advice = info ? watch_->observe(info->depth.total(), removed) : BounceWatch::Advice::go_on;
      if (advice == BounceWatch::Advice::stop) ledger_.stop(Stop::bouncing);
      if (advice != BounceWatch::Advice::slow_down) return;
      job_.rate.failed(now, now);
      job_.rate.hold_until(now + 2s);
      if (!std::exchange(braked_, true)) job_.notify("the DLQ is filling as it is redriven; slowing down");
    });
  }

  // Enough to keep deliveries going for half a second, and no more: what is read must be held.
  [[nodiscard]] std::size_t room() const {
    const double cap = std::clamp(max_window_bytes / letter_bytes_, 10.0, max_window);
    const double window = std::min(proven() ? std::max(job_.rate.rate() / 2, min_window) : 10, cap);
    const auto busy = static_cast<double>(outbox_.size() + out_ + report_.arrived.size() + job_.source.removing());
    if (window - busy < 10) return 0;
    double wanted = window - busy;
    if (!ledger_.is_owed_any()) {
      wanted = std::min(wanted, static_cast<double>(limit_left() - std::min(limit_left(), report_.arrived.size())));
    }
    return static_cast<std::size_t>(std::min(wanted / std::max(selectivity_, 0.01), cap - busy));
  }

  void admit(Letter& letter) {
    wake_ = now_;
    letter_bytes_ = std::max(static_cast<double>(letter.message.size()), letter_bytes_ * 0.99 + 1);
    selectivity_ *= 0.99;
    if (ledger_.settle_if_delivered(letter)) return;
    const bool owed = !stopping() && ledger_.claim_owed(letter);
    if (stopping() || (limit_left() == 0 && !owed)) {
      // It was read ahead, and is no part of this run.
      cut_short_ = true;
      close_group(letter);
      return job_.source.keep(letter);
    }
    ++outcome_.seen;
    Verdict verdict;
    for (auto stage = job_.stages.begin(); stage != job_.stages.end() && verdict.kind == Verdict::Kind::take; ++stage) {
      verdict = (*stage)(letter);
    }
    if (verdict.kind == Verdict::Kind::take && letter.message.in_flight && job_.respects_groups) {
      verdict = {Verdict::Kind::fail, "a consumer holds it"};
    }
    if (verdict.kind != Verdict::Kind::take) {
      if (verdict.kind != Verdict::Kind::keep || job_.source.traits.kept_blocks_group) close_group(letter);
      return verdict.kind == Verdict::Kind::fail ? ledger_.fail(letter, verdict.reason)
                                                 : ledger_.keep(letter, verdict.reason);
    }
    if (letter.ordered && closed_groups_.contains(letter.message.group())) return ledger_.block(letter);
    ++outcome_.selected;
    spent_ += owed ? 0 : 1;
    selectivity_ += 0.01;
    outbox_.add(std::move(letter));
  }

  void close_group(const Letter& letter) {
    if (job_.respects_groups && letter.ordered) closed_groups_.emplace(letter.message.group());
  }

  void dispatch() {
    const Sink::Traits& sink = job_.sink.traits;
    while (calls_ < sink.max_calls && !stopping()) {
      if (!proven() && out_ + job_.source.removing() > 0) return;
      const std::size_t most = std::min(proven() ? sink.max_entries : 1, outbox_.ready(now_));
      const std::size_t least = std::min(most, job_.rate.worthwhile());
      const std::size_t allowed = std::min(most, job_.rate.allowance(now_));
      if (most == 0 || allowed < least) {
        wake_ = std::min(wake_, most == 0 ? outbox_.next_retry() : now_ + job_.rate.time_until(least));
        return;
      }
      start(outbox_.take(allowed, sink.max_bytes));
    }
  }

  void start(std::vector<Letter> letters) {
    ledger_.record_sending(letters);
    if (job_.journal != nullptr && !ledger_.check(job_.journal->flush())) {
      for (const Letter& letter : letters) ledger_.keep(letter);
      return;
    }
    job_.rate.spend(letters.size());
    out_ += letters.size();
    ++calls_;
    const std::span<const Letter> view = letters;  // moving the vector does not move its elements
    job_.sink.deliver(view,
                      [this, letters = std::move(letters), started = now_](std::vector<Receipt> receipts) mutable {
                        finished_.push_back({std::move(letters), started, std::move(receipts)});
                      });
  }

  void settle(Delivery& delivery) {
    out_ -= delivery.letters.size();
    --calls_;
    round_trip_ = now_ - delivery.started;
    ledger_.record_receipts(delivery.letters, delivery.receipts);
    const auto arrived = [](const Receipt& one) { return one.state == State::done || one.state == State::gone; };
    if (std::ranges::all_of(delivery.receipts, arrived)) {
      job_.rate.succeeded(now_);
    } else {
      job_.rate.failed(delivery.started, now_);
    }
    std::set<std::string_view> failed_groups;
    for (std::size_t i = 0; i < delivery.letters.size(); ++i) {
      Letter& letter = delivery.letters[i];
      const Receipt& receipt = delivery.receipts[i];
      if (arrived(receipt)) {
        outbox_.delivered(letter);
        receipt.state == State::done ? ledger_.deliver(letter, receipt.text) : ledger_.lose_to_another();
      } else if (may_retry(letter, receipt)) {
        const Duration delay = retry_backoff.delay(letter.tries++, random64());
        outbox_.retry(std::move(letter), now_ + delay);
      } else if (letter.ordered && !failed_groups.insert(letter.message.group()).second) {
        ledger_.block(letter);
      } else {
        ledger_.fail(letter, receipt.text);
        close_group(letter);
        for (const Letter& behind : outbox_.take_group_of(letter)) ledger_.block(behind);
      }
    }
  }

  bool may_retry(Letter& letter, const Receipt& receipt) {
    letter.failing_since = letter.failing_since.value_or(now_);
    letter.alone |= receipt.state == State::retry_alone;
    const bool exhausted = receipt.state == State::retry_call && letter.tries >= max_entry_tries &&
                           now_ - *letter.failing_since > client::Connection::patience;
    if (receipt.state == State::fatal || exhausted) {
      ledger_.stop(Stop::error, receipt.text);
      return false;
    }
    return receipt.state == State::retry ? letter.tries + 1 < max_entry_tries : receipt.state != State::failed;
  }

  void wait() {
    const Duration pause = finished_.empty() ? std::max(std::chrono::ceil<Duration>(wake_ - Clock::now()), 0ms) : 0ms;
    job_.sqs != nullptr ? job_.sqs->connection().run(pause) : std::this_thread::sleep_for(pause);
  }

  Job job_;
  Source::Report& report_ = job_.source.report;
  Ledger ledger_{job_};
  Outcome& outcome_ = ledger_.outcome;
  Outbox outbox_{job_.sink.traits.keeps_order};
  std::set<std::string, std::less<>> closed_groups_;
  std::vector<Delivery> finished_;
  std::size_t calls_ = 0;
  std::size_t out_ = 0;  // letters in those calls
  std::uint64_t spent_ = ledger_.spent_earlier();
  bool cut_short_ = false;
  double letter_bytes_ = 1;  // of the largest of late
  double selectivity_ = 1;   // the share selected of late

  Instant now_;
  Instant wake_;
  Clock::duration round_trip_ = tick;
  std::uint64_t throttled_ = 0;

  std::optional<BounceWatch> watch_;
  Instant next_measurement_ = Clock::now() + 1s;
  bool measuring_ = false;
  bool braked_ = false;
};

}  // namespace

Outcome run(Job job) {
  return Pipeline(std::move(job)).run();
}

}  // namespace nixie::redrive
