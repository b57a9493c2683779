#include "alarm/history.h"

#include <random>

#include <gtest/gtest.h>

namespace nixie::alarm {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp midnight = from_epoch_millis(1'799'020'800'000);

// A history, and what its changes leave in a store.
struct StoredHistory {
  explicit StoredHistory(std::size_t budget = 1'000'000) : history(changes, budget) {}

  void commit() {
    for (const auto& change : std::exchange(changes, {})) {
      if (change.kind == Changes::Kind::put) records[change.key.bytes] = change.value;
      if (change.kind == Changes::Kind::erase) records.erase(change.key.bytes);
    }
  }

  History reloaded() {
    commit();
    History copy(changes);
    copy.load([&](const KeyRange&, const auto& visit) {
      for (const auto& [key, value] : records) visit({key, value});
    });
    return copy;
  }

  Changes changes;
  History history;
  std::map<std::string, Bytes> records;
};

Tally tally_in(const History& history, const MetricId& metric, Timestamp from, Timestamp to) {
  return history.all().at(metric).at("Count").between(from, to);
}

void expect_same(const Tally& actual, const Tally& expected) {
  EXPECT_EQ(actual.count, expected.count);
  EXPECT_NEAR(actual.sum, expected.sum, 1e-3);
  EXPECT_EQ(actual.minimum, expected.minimum);
  EXPECT_EQ(actual.maximum, expected.maximum);
}

// Against a plain list with an entry for every step.
void check_against_list(SeriesKind kind, unsigned seed) {
  std::mt19937 random(seed);
  const MetricId metric{"m", {{"d", "v"}}, "Space", "region"};
  StoredHistory stored;
  std::vector<Tally> list(30h / step);
  double level = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Timestamp now = midnight + i * step;
    const bool changes = i == 0 || random() % (1 + 20 * seed * seed) == 0;
    const auto value = static_cast<double>(i == 0 ? 1 : random() % 4 * 100);
    if (kind != SeriesKind::events) {
      level = changes ? value : level + (kind == SeriesKind::age && level > 0 ? 10 : 0);
      stored.history.sample(metric, "Count", kind, now, level);
      list[i] = Tally::of(level);
    } else if (changes) {
      const std::size_t when = random() % 2 == 0 ? i : random() % (i + 1);
      stored.history.add(metric, "Count", midnight + when * step, Tally::of(value));
      list[when].add(Tally::of(value));
    }
    if (random() % 200 == 0) stored.history.tidy(now);
  }
  const History reloaded = stored.reloaded();
  EXPECT_EQ(reloaded.points(), stored.history.points());
  EXPECT_EQ(stored.records.size(), reloaded.points() + 1);
  for (const auto& [width, span] : {std::pair<Duration, Duration>{1h, 30h}, {1min, 24h}, {step, 1h}}) {
    for (Duration start = 30h - span; start < 30h && !testing::Test::HasFailure(); start += width) {
      Tally expected;
      for (Duration time = start; time < start + width; time += step) expected.add(list[time / step]);
      expect_same(tally_in(stored.history, metric, midnight + start, midnight + start + width), expected);
      expect_same(tally_in(reloaded, metric, midnight + start, midnight + start + width), expected);
    }
  }
}

TEST(History, IsExactAtTheResolutionThatEachAgeKeeps) {
  for (const SeriesKind kind : {SeriesKind::events, SeriesKind::level, SeriesKind::age}) {
    for (unsigned seed = 0; seed < 5; ++seed) {
      SCOPED_TRACE(fmt::format("kind {}, seed {}", std::to_underlying(kind), seed));
      check_against_list(kind, seed);
    }
  }
}

TEST(History, StaysNearItsBudgetAndKeepsTheRecentSums) {
  StoredHistory stored(2000);
  Timestamp now = midnight;
  for (; now < midnight + 3h; now += step) {
    for (int i = 0; i < 30; ++i) stored.history.add({std::to_string(i)}, "Count", now, Tally::of(1));
    stored.history.tidy(now);
    ASSERT_FALSE(stored.history.full());
  }
  EXPECT_EQ(tally_in(stored.history, {"7"}, now - 1h, now).sum, 360);
}

TEST(History, ALevelOutlivesItsRetentionAndEventsDoNot) {
  StoredHistory stored;
  stored.history.sample({"level"}, "Count", SeriesKind::level, midnight, 5);
  stored.history.add({"events"}, "Count", midnight, Tally::of(1));
  const Timestamp later = midnight + 2 * metric_retention;
  stored.history.tidy(later);
  const History reloaded = stored.reloaded();
  EXPECT_EQ(reloaded.custom_series(), 1);
  EXPECT_EQ(tally_in(reloaded, {"level"}, later, later + step).maximum, 5);
  stored.history.clear();
  stored.commit();
  EXPECT_TRUE(stored.records.empty());
}

}  // namespace
}  // namespace nixie::alarm
