#include "functions/workers/fleet.h"

#include <csignal>
#include <future>
#include <random>
#include <thread>

#include <archive.h>
#include <archive_entry.h>
#include <gtest/gtest.h>

#include "functions/workers/package.h"
#include "queue/records.h"
#include "store/memory_store.h"

namespace nixie::functions {
namespace {

using namespace std::chrono_literals;

std::string zip_of(const char* name, std::string_view content) {
  std::string zip(4096, '\0');
  std::size_t size = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_write_set_format_zip(writer.get());
  archive_write_open_memory(writer.get(), zip.data(), zip.size(), &size);
  archive_entry_set_pathname(entry.get(), name);
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_write_header(writer.get(), entry.get());
  archive_write_data(writer.get(), content.data(), content.size());
  archive_write_close(writer.get());
  return zip.substr(0, size);
}

// A fleet with room for one worker, and functions that return their process's id.
class FleetOfOne : public testing::Test {
 protected:
  void TearDown() override { loop_->stop(); }

  FunctionPointer add_function(std::uint64_t id) {
    const std::string zip = zip_of("app.py", "import os\ndef handler(event, context): return os.getpid()\n");
    Function function{{}, queue::QueueId{id}, Address::parse(std::to_string(id), "us-east-1", "1")->function};
    function.counters = std::make_shared<queue::SharedCounters>();
    function.versions[0] = std::make_shared<const Version>(
        Version{0, {.runtime = "python3.11", .handler = "app.handler"}, {"hash", std::ssize(zip)}, std::to_string(id)});
    Changes changes;
    changes.put(function.latest().code.keys(function.id).front(), queue::new_record() + zip);
    EXPECT_TRUE(store_->commit(0, store_->acquire(0).value(), changes));
    return std::make_shared<const Function>(std::move(function));
  }

  pid_t worker_of(const FunctionPointer& function) {
    std::promise<Completion> promise;
    auto completion = promise.get_future();
    Invocation invocation{function, function->versions.at(0), "", "id", "{}"};
    invocation.done = [promise = std::move(promise)](Completion result) mutable {
      promise.set_value(std::move(result));
    };
    loop_->post([this, invocation = std::move(invocation)]() mutable { fleet_->run(std::move(invocation)); });
    return std::stoi(completion.get().payload);
  }

  bool ends_while_swept(pid_t worker) {
    for (int sweeps = 0; sweeps < 3000 && kill(worker, 0) == 0; ++sweeps) {
      loop_->post([this] { fleet_->sweep(); });
      std::this_thread::sleep_for(10ms);
    }
    return kill(worker, 0) != 0;
  }

  void start(const Fleet::Limits& limits) { fleet_.emplace(loop_, workshop_, limits); }

 private:
  std::unique_ptr<store::Store> store_ = store::make_memory_store();
  std::unique_ptr<http::EventLoop> loop_ = std::make_unique<http::EventLoop>("fleet");
  Workshop workshop_{*store_, 1, "", {"http://127.0.0.1:1"}};
  std::optional<Fleet> fleet_;
};

TEST_F(FleetOfOne, ReapsAnIdleWorkerAndStartsAnotherWhenAsked) {
  start({.workers = 1, .idle = 100ms});
  const FunctionPointer function = add_function(1);
  const pid_t first = worker_of(function);
  EXPECT_EQ(worker_of(function), first);
  EXPECT_TRUE(ends_while_swept(first));
  EXPECT_NE(worker_of(function), first);
}

TEST_F(FleetOfOne, GivesEachFunctionItsTurn) {
  start({.workers = 1});
  const pid_t first = worker_of(add_function(1));
  for (std::uint64_t id = 2; id <= 4; ++id) EXPECT_NE(worker_of(add_function(id)), first);
  EXPECT_TRUE(ends_while_swept(first));
}

TEST(Packages, ADamagedZipIsRefusedOrUnpacks) {
  const std::string sound = zip_of("folder/app.py", std::string(500, 'x'));
  const std::filesystem::path folder = testing::TempDir() + "nixie-package-" + std::to_string(getpid());
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string zip = sound;
    for (int edit = round % 3; edit >= 0; --edit) zip[random() % zip.size()] = "\0\xff/.\x01"[random() % 5];
    const bool accepted = check_package(zip).has_value();
    refused += accepted ? 0 : 1;
    EXPECT_EQ(unpack_package(zip, folder).has_value(), accepted) << round;
    std::filesystem::remove_all(folder);
  }
  EXPECT_GT(refused, 30);
  EXPECT_LT(refused, 300);
}

}  // namespace
}  // namespace nixie::functions
