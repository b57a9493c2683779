#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "http/client.h"
#include "shard/caller.h"
#include "topic/post.h"

namespace nixie::delivery {

// Takes the letters of one channel from the shards, sends them and reports how each went, on a thread of its own.
// Each subscription has its own allowance of open requests, so a slow endpoint holds up only its own letters.
class Carrier final : private Executor {
 public:
  // `done` is called from a handler of the client, with no error if the letter was delivered.
  using Done = std::move_only_function<void(std::string error, bool final)>;
  using Send = std::function<void(http::Client& client, const queue::QueueName& subscription, const topic::Round& round,
                                  const queue::Message& letter, Done done)>;

  struct Settings {
    topic::Channel channel;
    shard::Shards shards;
    std::unique_ptr<http::Client> client;
    Send send;
    std::size_t most_open = 0;  // past a quarter of these, a subscription gets only one
    std::size_t most_open_for_one = 0;
  };

  explicit Carrier(Settings settings);
  ~Carrier() override { stop(); }

  // Takes no more letters.
  void wind_down() { *winding_down_ = true; }

  // Gives open requests two seconds to end. The letters of the others are sent again after the next start.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;

  // A subscription that has letters waiting, open or to be reported on.
  struct Line {
    std::size_t open = 0;
    std::vector<topic::Report> reports;
    bool wanted = false;  // it may have letters
    bool queued = false;
    bool exchanging = false;
  };
  using Lines = std::map<queue::QueueName, Line>;

  void post(Action action) override;
  void run();
  void listen_to_shards();
  void serve_lines();
  void enqueue(Lines::iterator line);
  [[nodiscard]] std::size_t room_for(const Line& line) const;
  void send_round(Lines::iterator line, const topic::Round& round);
  void complain(const queue::QueueName& subscription, std::string_view error);

  Detached listen(std::size_t shard);
  Detached exchange(Lines::iterator line, std::size_t room);
  Detached ring();

  Settings settings_;
  std::shared_ptr<std::atomic<bool>> winding_down_ = std::make_shared<std::atomic<bool>>(false);
  std::mutex mutex_;
  std::vector<Action> posted_;  // under the mutex

  Lines lines_;
  std::vector<Lines::iterator> queue_;
  std::vector<Clock::time_point> listen_at_;  // for each shard; the end of time while it is being listened to
  std::size_t open_ = 0;                      // with those that an exchange may yet open
  std::size_t coroutines_ = 0;
  Clock::time_point stop_at_ = Clock::time_point::max();
  Clock::time_point quiet_until_;
  std::thread thread_;
};

}  // namespace nixie::delivery
