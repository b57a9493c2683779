// Deep backlogs, with limits so small that a few hundred messages make one.
#include <gtest/gtest.h>

#include "queue/advance.h"
#include "queue/receive.h"
#include "queue/test_catalog.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

class DeepBacklog : public testing::Test {
 protected:
  static Limits limits() {
    Limits chosen = tiny_limits();
    chosen.look_ahead = 100;
    chosen.window_bytes = 150 * sizeof(Slot);
    return chosen;
  }

  void fill(const QueueName& name, int count, const std::string& group, std::chrono::seconds delay = 0s) {
    for (int i = 0; i < count; ++i) {
      Outgoing message = outgoing(group + std::to_string(i), group, name.is_fifo() ? std::to_string(++sent) : "");
      message.delay = delay;
      Turn turn{core.now};
      ASSERT_TRUE(send(*core.catalog().find(name), {&message, 1}, turn));
      core.commit();
    }
  }

  std::string next(const QueueName& name) {
    const auto got = core.on(name, [](Queue& queue, Turn& turn) { return receive(queue, {}, turn); }).value();
    core.commit();
    return got.empty() ? "nothing" : body_of(got.front());
  }

  std::size_t in_memory(const QueueName& name) { return core.catalog().find(name)->backlog.window().size(); }

  TestCatalog core{limits()};
  const QueueName standard{"r", "1", "q"};
  const QueueName fifo{"r", "1", "q.fifo"};
  int sent = 0;
};

TEST_F(DeepBacklog, StaysOutOfMemoryThroughARestart) {
  core.create(standard);
  fill(standard, 2000, "");
  EXPECT_LE(in_memory(standard), 20);
  TestCatalog restarted(limits(), core.records(), core.now);
  Queue& queue = *restarted.catalog().find(standard);
  EXPECT_LE(queue.backlog.window().size(), 20);
  EXPECT_EQ(depth_of(queue, core.now).visible, 2000);
}

TEST_F(DeepBacklog, DelayedMessagesNeitherBlockLaterOnesNorStayInMemory) {
  core.create(standard);
  fill(standard, 1000, "late", 600s);
  fill(standard, 1, "prompt");
  fill(standard, 1000, "late", 600s);
  EXPECT_EQ(next(standard), "prompt0");
  EXPECT_EQ(next(standard), "nothing");
  EXPECT_LE(in_memory(standard), 30);
  EXPECT_EQ(depth_of(*core.catalog().find(standard), core.now), (Depth{0, 1, 2000}));
  core.now += 600s;
  EXPECT_EQ(next(standard), "late0");
}

TEST_F(DeepBacklog, ABlockedFifoGroupHidesOnlyWhatLiesPastTheLookAhead) {
  core.create(fifo, {{"FifoQueue", "true"}});
  fill(fifo, 95, "stuck");
  fill(fifo, 1, "near");
  fill(fifo, 500, "stuck");
  fill(fifo, 1, "far");
  EXPECT_EQ(next(fifo), "stuck0");
  EXPECT_EQ(next(fifo), "near0");
  EXPECT_EQ(next(fifo), "nothing");
  EXPECT_LE(in_memory(fifo), 120);
}

TEST_F(DeepBacklog, AQuietTenantIsServedBeforeANoisyOnesBacklog) {
  core.create(standard);
  fill(standard, 90, "noisy");
  fill(standard, 1, "quiet");
  fill(standard, 500, "noisy");
  EXPECT_EQ(next(standard), "noisy0");
  EXPECT_EQ(next(standard), "quiet0");
  EXPECT_EQ(next(standard), "noisy1");
  EXPECT_LE(in_memory(standard), 120);
}

TEST_F(DeepBacklog, AnEmptyReceiveWritesNothing) {
  core.create(standard);
  core.commit();
  core.now += 1h;
  EXPECT_TRUE(core.on(standard, [](Queue& queue, Turn& turn) { return receive(queue, {}, turn); }).value().empty());
  EXPECT_TRUE(core.catalog().take_changes(core.now).empty());
}

}  // namespace
}  // namespace nixie::queue
