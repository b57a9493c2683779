// What every store must do. A new store adds one Subject.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <rocksdb/file_checksum.h>

#include "store/encrypted_store.h"
#include "store/memory_store.h"
#include "store/postgres/postgres_store.h"
#include "store/postgres/schema.h"
#include "store/rocksdb_store.h"
#include "store/test_disk.h"

namespace nixie::store {
namespace {

class Subject {
 public:
  virtual ~Subject() = default;
  virtual Store& store() = 0;

  // Starts the store again from what it had synced. One that promises no durability just carries on.
  virtual void cut_power() {}
};

class MemorySubject : public Subject {
 public:
  Store& store() override { return *store_; }

 private:
  std::unique_ptr<Store> store_ = make_memory_store();
};

class RocksDbSubject : public Subject {
 public:
  RocksDbSubject() { store_ = open().value(); }

  Store& store() override { return *store_; }
  void cut_power() override {
    disk.cut_power([&] { store_.reset(); });
    store_ = open().value();
  }

  void close() { store_.reset(); }
  Fallible<std::unique_ptr<Store>> open() {
    return open_rocksdb_store(DataFolder::open(disk.path()).value(),
                              {.env = disk.env(), .most_reserved_bytes = 4 << 20});
  }

  TestDisk disk;

 private:
  std::unique_ptr<Store> store_;
};

class EncryptedSubject : public Subject {
 public:
  Store& store() override { return *store_; }

  std::unique_ptr<Store> inner = make_memory_store();

 private:
  std::unique_ptr<Store> store_ = make_encrypted_store(*inner, Cipher(std::string(32, 'k')));
};

// The end-to-end tests crash the database itself. Here the store's process starts again.
class PostgresSubject : public Subject {
 public:
  PostgresSubject() {
    const char* url = std::getenv("NIXIE_TEST_POSTGRES");
    if (url == nullptr) throw std::runtime_error("run this through tests/e2e/support/with-postgres.mjs, as ctest does");
    database_ = postgres::Database::open(url).value();
    postgres::prepare_schema(*database_).value();
    database_->run({"TRUNCATE nixie_records, nixie_shards"}).value();
    store_ = postgres::make_store(database_, "node");
  }

  Store& store() override { return *store_; }
  void cut_power() override { store_ = postgres::make_store(database_, "node"); }

 private:
  std::shared_ptr<postgres::Database> database_;
  std::unique_ptr<Store> store_;
};

using Contents = std::map<std::string, std::string>;

Key key(std::string bytes, Family family = Family::state) {
  return {family, std::move(bytes)};
}

Changes one_put(const std::string& name, const std::string& value) {
  Changes changes;
  changes.put(key(name), value);
  return changes;
}

Contents contents(Store& store, ShardId shard, const KeyRange& range = {Family::state, "", "\xff\xff\xff"},
                  std::size_t most = -1) {
  Contents found;
  const auto records = store.scan(shard, range, most).value();
  EXPECT_TRUE(std::ranges::is_sorted(records, {}, &Record::key));
  for (const Record& record : records) found[record.key] = *record.value;
  return found;
}

template <class T>
class Conformance : public testing::Test {
 protected:
  Store& store() { return subject.store(); }

  T subject;
  Epoch epoch = store().acquire(0).value();
};

using Subjects = testing::Types<MemorySubject, RocksDbSubject, EncryptedSubject, PostgresSubject>;
TYPED_TEST_SUITE(Conformance, Subjects);

TYPED_TEST(Conformance, ShardsAndFamiliesAreSeparateSpaces) {
  Changes changes = one_put("k", "state");
  changes.put(key("k", Family::bulk), "bulk");
  ASSERT_TRUE(this->store().commit(0, this->epoch, changes));
  ASSERT_TRUE(this->store().commit(256, this->store().acquire(256).value(), one_put("k", "other shard")));

  const auto values = this->store().get(0, std::vector{key("k", Family::bulk), key("missing"), key("k")}).value();
  EXPECT_EQ(*values.at(0), "bulk");
  EXPECT_EQ(values.at(1), nullptr);
  EXPECT_EQ(*values.at(2), "state");
  EXPECT_EQ(contents(this->store(), 256), (Contents{{"k", "other shard"}}));
  EXPECT_EQ(contents(this->store(), 1), Contents());
}

TYPED_TEST(Conformance, AnExportShowsOneMomentWhileCommitsGoOn) {
  Store& store = this->store();
  const Epoch other = store.acquire(300).value();
  Changes changes = one_put("a", "old");
  changes.put(key("b", Family::bulk), "");
  ASSERT_TRUE(store.commit(0, this->epoch, changes));
  ASSERT_TRUE(store.commit(300, other, one_put("c", "old")));
  Contents seen;
  ASSERT_TRUE(store.export_all([&](ShardId shard, const Key& name, std::string_view value) {
    seen[fmt::format("{} {} {}", shard, std::to_underlying(name.family), name.bytes)] = value;
    return store.commit(300, other, one_put("c", "new"));
  }));
  EXPECT_EQ(seen, (Contents{{"0 0 a", "old"}, {"0 1 b", ""}, {"300 0 c", "old"}}));
}

TEST(RocksDb, ItsChecksumIsStillCrc32c) {
  const auto sum = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  sum->Update("1234", 4);
  sum->Update("56789", 5);
  sum->Finalize();
  EXPECT_EQ(sum->GetChecksum(), "\xe3\x06\x92\x83");
}

TEST(Encryption, AValueThatIsChangedOrMovedDoesNotOpen) {
  EncryptedSubject subject;
  const Epoch epoch = subject.store().acquire(0).value();
  ASSERT_TRUE(subject.store().commit(0, epoch, one_put("a", "a secret")));
  const std::string sealed = contents(*subject.inner, 0).at("a");
  EXPECT_FALSE(sealed.contains("secret"));
  ASSERT_TRUE(subject.store().commit(0, epoch, one_put("a", "a secret")));
  EXPECT_NE(contents(*subject.inner, 0).at("a"), sealed);

  const auto opens = [&](const std::string& name, const std::string& stored) {
    return subject.inner->commit(0, epoch, one_put(name, stored)) && subject.store().get(0, std::vector{key(name)});
  };
  EXPECT_TRUE(opens("a", sealed));
  EXPECT_FALSE(opens("b", sealed));
  for (std::size_t i = 0; i < sealed.size(); ++i) {
    std::string changed = sealed;
    changed[i] ^= 1;
    EXPECT_FALSE(opens("a", changed)) << i;
    EXPECT_FALSE(opens("a", sealed.substr(0, i))) << i;
  }
}

TYPED_TEST(Conformance, AnOldEpochCommitsNothingNotEvenAnEmptyBatch) {
  const Epoch next = this->store().acquire(0).value();
  EXPECT_FALSE(this->store().commit(0, this->epoch, one_put("k", "stale")));
  EXPECT_FALSE(this->store().commit(0, this->epoch, Changes()));
  EXPECT_TRUE(this->store().commit(0, next, Changes()));
  EXPECT_EQ(contents(this->store(), 0), Contents());
}

TYPED_TEST(Conformance, AgreesWithAMapThroughRandomBatchesAndPowerCuts) {
  std::mt19937 random(7);
  const auto any_key = [&] {
    return std::string(1 + random() % 2, "\0a\x7f\x80\xff"[random() % 5]) + char('0' + random() % 4);
  };
  Contents expected;
  for (int batch = 0; batch < 120; ++batch) {
    Changes changes;
    for (auto left = random() % 8; left > 0; --left) {
      const auto [low, high] = std::minmax({any_key(), any_key()});
      const auto kind = random() % 10;
      if (kind < 7) {
        changes.put(key(high), expected[high] = std::string(random() % 50'000, static_cast<char>(random())));
      } else if (kind < 9) {
        changes.erase(key(low));
        expected.erase(low);
      } else if (low < high) {
        changes.erase(KeyRange{Family::state, low, high});
        expected.erase(expected.lower_bound(low), expected.lower_bound(high));
      }
    }
    ASSERT_TRUE(this->store().commit(0, this->epoch, changes));
    if (batch % 15 == 0) {
      this->subject.cut_power();
      this->epoch = this->store().acquire(0).value();
    }
    ASSERT_TRUE(contents(this->store(), 0) == expected) << "after batch " << batch;

    const auto [first, limit] = std::minmax({any_key(), any_key()});
    Contents part(expected.lower_bound(first), expected.lower_bound(limit));
    while (part.size() > 3) part.erase(std::prev(part.end()));
    ASSERT_TRUE(contents(this->store(), 0, {Family::state, first, limit}, 3) == part) << "after batch " << batch;
  }
}

TYPED_TEST(Conformance, AReaderNeverSeesHalfABatch) {
  std::atomic<bool> writing = true;
  const std::jthread reader([&] {
    while (writing) {
      Contents seen = contents(this->store(), 0);
      EXPECT_EQ(seen["a"], seen["b"]);
    }
  });
  for (int i = 0; i < 200; ++i) {
    Changes changes = one_put("a", std::to_string(i));
    changes.put(key("b"), std::to_string(i));
    EXPECT_TRUE(this->store().commit(0, this->epoch, changes));
  }
  writing = false;
}

TEST(RocksDbStore, TakesWritesAgainOnceAFailedDiskHasRecovered) {
  RocksDbSubject subject;
  Store& store = subject.store();
  const Epoch epoch = store.acquire(0).value();
  ASSERT_TRUE(store.commit(0, epoch, one_put("before", "1")));
  subject.disk.fail_syncs(true);
  EXPECT_FALSE(store.commit(0, epoch, one_put("in doubt", "2")));
  EXPECT_FALSE(store.commit(0, epoch, Changes()));
  EXPECT_FALSE(store.acquire(0));

  subject.disk.fail_syncs(false);
  EXPECT_TRUE(subject.disk.has_unsynced_overwrites());
  const Epoch next = store.acquire(0).value();
  EXPECT_FALSE(subject.disk.has_unsynced_overwrites());
  ASSERT_TRUE(store.commit(0, next, one_put("after", "3")));
  // What a load has seen is acted on, so it must be as safe as what was committed.
  const Contents seen = contents(store, 0);
  subject.cut_power();
  EXPECT_EQ(contents(subject.store(), 0), seen);
  EXPECT_TRUE(seen.contains("before") && seen.contains("after"));
}

// The journal's files are small here, so it laps them many times, and a cut often meets a switch or a checkpoint.
TEST(RocksDbStore, APowerCutDuringACommitKeepsEveryEarlierOneAndAllOrNoneOfIt) {
  RocksDbSubject subject;
  std::mt19937 random(11);
  Contents expected;
  for (int cut = 0; cut < 25; ++cut) {
    const Epoch epoch = subject.store().acquire(0).value();
    Contents with_last;
    for (auto left = random() % 30 + 1; left > 0; --left) {
      const std::string added = std::to_string(random() % 20);
      const std::string erased = std::to_string(random() % 20);
      const std::string value(random() % 3 == 0 ? random() % 700'000 >> random() % 5 : 9, char('a' + random() % 26));
      Changes changes;
      for (const Family family : {Family::state, Family::bulk}) {
        changes.erase(key(erased, family));
        changes.put(key(added, family), value);
      }
      with_last = expected;
      with_last.erase(erased);
      with_last[added] = value;
      subject.disk.fail_syncs(left == 1);
      ASSERT_EQ(subject.store().commit(0, epoch, changes).has_value(), left > 1);
      if (left > 1) expected = with_last;
    }
    subject.cut_power();
    const Contents found = contents(subject.store(), 0);
    ASSERT_TRUE(found == expected || found == with_last) << "at cut " << cut;
    ASSERT_TRUE(contents(subject.store(), 0, {Family::bulk, "", "\xff"}) == found) << "at cut " << cut;
    expected = found;
  }
}

TEST(RocksDbStore, RefusesToOpenAJournalThatIsDamagedBeforeItsLastEntry) {
  RocksDbSubject subject;
  const Epoch epoch = subject.store().acquire(0).value();
  for (int i = 0; i < 3; ++i)
    ASSERT_TRUE(subject.store().commit(0, epoch, one_put(std::to_string(i), std::string(10'000, 'x'))));
  // An entry takes three blocks. These are the number, tag, size, checksum and content of the first two.
  for (const int offset : {0, 8, 16, 24, 5000, 12'288, 12'296, 12'304, 12'312, 20'000}) {
    const TestDisk copy;
    std::filesystem::copy(subject.disk.path(), copy.path(), std::filesystem::copy_options::recursive);
    std::fstream(copy.path() + "/rocksdb/journal-a").seekp(offset) << "damage";
    const auto opened = open_rocksdb_store(DataFolder::open(copy.path()).value());
    ASSERT_FALSE(opened) << offset;
    EXPECT_TRUE(opened.error().message.contains("damaged or missing")) << opened.error().message;
  }
}

TEST(RocksDbStore, RefusesToOpenWithoutAFileOfItsJournal) {
  for (const std::string name : {"journal-a", "journal-b"}) {
    RocksDbSubject subject;
    subject.close();
    std::filesystem::remove(subject.disk.path() + "/rocksdb/" + name);
    const auto opened = subject.open();
    ASSERT_FALSE(opened);
    EXPECT_TRUE(opened.error().message.contains(name)) << opened.error().message;
  }
}

TEST(RocksDbStore, DoesNotStartAfreshWhenItsFilesHaveGone) {
  RocksDbSubject subject;
  subject.close();
  std::filesystem::remove_all(subject.disk.path() + "/rocksdb");
  EXPECT_FALSE(subject.open());
}

}  // namespace
}  // namespace nixie::store
