#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/encoding.h"
#include "queue/receipt_handle.h"
#include "queue/tags.h"
#include "queue/test_catalog.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

const QueueName name("r", "1", "q");

TEST(ReceiptHandle, SurvivesItsTextAndNoChangeToIt) {
  EXPECT_TRUE(rc::check([](std::uint64_t queue, Sequence sequence, std::uint32_t count, std::uint16_t bit) {
    const ReceiptHandle handle{QueueId{queue}, sequence, count};
    RC_ASSERT(ReceiptHandle::parse(handle.text(name), name) == handle);
    RC_ASSERT(!ReceiptHandle::parse(handle.text(name), {"r", "1", "other"}));
    std::string bytes = from_base64(handle.text(name)).value();
    char& byte = bytes[bit / 8 % bytes.size()];
    byte = static_cast<char>(byte ^ (1 << bit % 8));
    RC_ASSERT(!ReceiptHandle::parse(to_base64(bytes), name));
  }));
}

TEST(PolicyTags, IgnoreSpacingOrderAndLetterCase) {
  for (const char* value : {"base=30s cap=15m attempts=3", " Attempts=3\tCAP=900S  base=30000ms\r\n"}) {
    EXPECT_EQ(with_tags({}, {{"nixie:replay", value}}, {}).value().policies.replay, (ReplayPolicy{{30s, 15min}, 3}));
  }
}

TEST(PolicyTags, AreRefusedWithTheirForm) {
  for (const char* value :
       {"", "base=1s", "base=1 cap=5", "base=0s cap=1s", "base=2s cap=1s", "base=1s cap=15d", "base=1s base=2s cap=5s",
        "base=1s cap=5m attempts=3", "base=99999999999999999999s cap=1s"}) {
    const auto config = with_tags({}, {{"nixie:retry", value}}, {});
    ASSERT_FALSE(config) << value;
    EXPECT_TRUE(config.error().message.contains("base=1s cap=5m")) << value;
  }
}

TEST(StoredRecords, CutShortAreReportedAsDamaged) {
  TestCatalog core(Limits{});
  const QueueName fifo("r", "1", "q.fifo");
  core.create(fifo, {{"FifoQueue", "true"}}, {{"nixie:retry", "base=1s cap=2s"}});
  const Outgoing message = outgoing("body", "group", "id");
  Turn turn{core.now};
  ASSERT_TRUE(send(*core.catalog().find(fifo), {&message, 1}, turn));
  core.commit();
  for (const auto& [key, value] : core.records()) {
    if (key.family == Family::bulk) continue;
    auto records = core.records();
    records[key] = share(value->substr(0, value->size() - 1));
    EXPECT_THROW(TestCatalog(Limits{}, records), DamagedRecord) << key.bytes.front();
    records[key] = share("\x02" + value->substr(1));
    EXPECT_THROW(TestCatalog(Limits{}, records), DamagedRecord) << key.bytes.front();
  }
}

}  // namespace
}  // namespace nixie::queue
