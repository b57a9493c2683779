#include "redrive/pipeline.h"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "redrive/bounce_watch.h"
#include "redrive/replay_schedule.h"
#include "redrive/sources/ending.h"

namespace nixie::redrive {
namespace {

using namespace std::chrono_literals;

Letter letter_in(int group, int number) {
  const std::string id = std::to_string(number);
  return {.message = {.id = id, .body = id, .system_attributes = {{"MessageGroupId", std::to_string(group)}}},
          .key = id,
          .ordered = true};
}

struct ListSource final : Source {
  explicit ListSource(bool kept_blocks_group) : Source({.removes = true, .kept_blocks_group = kept_blocks_group}) {}

  void read(std::size_t room) override {
    for (; room > 0 && next < letters.size(); --room) report.arrived.push_back(letters[next++]);
    report.exhausted = next == letters.size();
  }
  void keep(const Letter& letter) override { kept.push_back(letter.key); }
  void remove(const Letter& letter, const std::string& /*new_id*/) override {
    removed.push_back(letter.key);
    report.removed.push_back(letter.key);
  }

  std::vector<Letter> letters;
  std::size_t next = 0;
  std::vector<std::string> kept;
  std::vector<std::string> removed;
};

// Fails entries one by one, as SendMessageBatch may.
struct FlakySink final : Sink {
  explicit FlakySink(unsigned seed)
      : Sink({.effect = Effect::send, .max_entries = 10, .max_calls = 4, .keeps_order = false}), random(seed) {}

  void deliver(std::span<const Letter> letters, Done done) override {
    using State = Receipt::State;
    std::vector<Receipt> receipts;
    for (const Letter& letter : letters) {
      const auto roll = random() % 200;
      receipts.push_back({roll == 0  ? State::fatal
                          : roll < 5 ? State::failed
                          : roll < 8 ? State::retry
                                     : State::done,
                          "text"});
      if (roll >= 8) arrived.push_back(letter.key);
    }
    done(std::move(receipts));
  }

  std::mt19937 random;
  std::vector<std::string> arrived;
};

RC_GTEST_PROP(Pipeline, EachLetterHasOneFateAndNoneOvertakesItsGroup, (unsigned seed, bool kept_blocks_group)) {
  constexpr int groups = 4;
  ListSource source(kept_blocks_group);
  for (int number = 0, count = *rc::gen::inRange(0, 120); number < count; ++number) {
    source.letters.push_back(letter_in(number % groups, number));
  }
  const auto is_selected = [](int number) { return number % 23 != 22; };
  const Stage select = [&](const Letter& letter) {
    return Verdict{is_selected(std::stoi(letter.key)) ? Verdict::Kind::take : Verdict::Kind::keep};
  };
  FlakySink sink(seed);
  RateControl rate(RateControl::unlimited, RateControl::unlimited, Clock::now());
  const auto limit = *rc::gen::element<std::uint64_t>(30, UINT64_MAX);
  const Outcome outcome = run({.source = source,
                               .stages = {select},
                               .sink = sink,
                               .rate = rate,
                               .limit = limit,
                               .interrupted = [] { return false; },
                               .on_progress = [](const Outcome&) {}});

  RC_ASSERT(source.removed == sink.arrived);
  RC_ASSERT(outcome.delivered == sink.arrived.size() && outcome.delivered <= limit);
  RC_ASSERT(outcome.seen == outcome.delivered + outcome.kept + outcome.failed);
  std::set<std::string> settled(source.kept.begin(), source.kept.end());
  settled.insert(source.removed.begin(), source.removed.end());
  RC_ASSERT(settled.size() == source.next && source.kept.size() + source.removed.size() == source.next);
  std::array<int, groups> expected{0, 1, 2, 3};
  for (const std::string& key : sink.arrived) {
    int& next = expected.at(std::stoi(key) % groups);
    while (!kept_blocks_group && !is_selected(next)) next += groups;
    RC_ASSERT(std::stoi(key) == std::exchange(next, next + groups));
  }
  if (outcome.complete() && outcome.stop == Outcome::Stop::none) {
    RC_ASSERT(std::ranges::none_of(source.kept, [&](const std::string& key) { return is_selected(std::stoi(key)); }));
  }
}

TEST(RateControl, RisesByHalfTheStartEachSecondUpToTheMaximum) {
  Instant now;
  RateControl rate(10, 22, now);
  for (int i = 0; i < 20; ++i) rate.succeeded(now += 100ms);
  EXPECT_NEAR(rate.rate(), 20, 0.001);
  rate.succeeded(now += 1s);
  EXPECT_EQ(rate.rate(), 22);
}

TEST(RateControl, HalvesOncePerRoundTrip) {
  const Instant start;
  RateControl rate(80, 80, start);
  for (const Duration failed_at : {20ms, 21ms, 22ms}) rate.failed(start, start + failed_at);
  EXPECT_EQ(rate.rate(), 40);
  rate.failed(start + 25ms, start + 45ms);
  EXPECT_EQ(rate.rate(), 20);
}

TEST(RateControl, APauseEarnsNoBurst) {
  Instant now;
  RateControl rate(100, 100, now);
  EXPECT_EQ(rate.allowance(now += 1h), 20);
  rate.spend(20);
  EXPECT_EQ(rate.allowance(now += 55ms), 5);
}

TEST(BounceWatch, ADrainingQueueIsLeftAloneAndARefillingOneIsBraked) {
  using enum BounceWatch::Advice;
  BounceWatch draining(10'000);
  BounceWatch refilling(10'000);
  std::vector<BounceWatch::Advice> advice;
  for (std::uint64_t removed = 100; removed < 10'000; removed += 100) {
    EXPECT_EQ(draining.observe(10'000 - removed + 100, removed), go_on);
    advice.push_back(refilling.observe(10'000, removed));
  }
  EXPECT_EQ(advice[2], slow_down);
  EXPECT_EQ(advice[60], slow_down) << "a depth may be a minute old";
  EXPECT_EQ(advice.back(), stop);
}

TEST(Ending, StaleDepthsDelayTheEndButDoNotMakeItIncomplete) {
  EndEvidence evidence{
      .depth = {.in_flight = 50}, .expected = 100, .seen = 100, .empty_long_polls = 3, .may_reappear = true};
  EXPECT_EQ(judge_ending(evidence), Ending::await_hidden);
  evidence.may_reappear = false;
  EXPECT_EQ(judge_ending(evidence), Ending::done);
  evidence.seen = 50;
  evidence.quiet = 1min;
  EXPECT_EQ(judge_ending(evidence), Ending::give_up);
}

TEST(ReplaySchedule, WaitsFillASpanThatDoublesUpToTheCap) {
  for (const auto& [redrives, span] : {std::pair(0U, 1000ms), {1U, 2000ms}, {2U, 4000ms}, {9U, 5000ms}}) {
    ReplaySchedule schedule({.base = 1s, .cap = 5s}, 10, true);
    const auto due_at = [&](Duration time) {
      schedule.begin_pass();
      int due = 0;
      for (int number = 0; number < 1000; ++number) {
        const Letter letter{.message = {.id = std::to_string(number), .redrives = redrives}};
        due += schedule.judge(letter, Timestamp(time)).kind == Verdict::Kind::take ? 1 : 0;
      }
      return due;
    };
    EXPECT_LT(due_at(0ms), 10);
    EXPECT_NEAR(due_at(span / 2), 500, 60);
    EXPECT_EQ(due_at(span), 1000);
  }
}

}  // namespace
}  // namespace nixie::redrive
