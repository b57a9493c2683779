#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "producer.h"
#include "workloads.h"

namespace nixie::load {
namespace {

using Waits = std::vector<std::chrono::duration<double, std::milli>>;

std::string percentiles(Waits waits) {
  std::ranges::sort(waits);
  return fmt::format(R"({{"messages":{},"medianMillis":{},"p99Millis":{}}})", waits.size(),
                     waits.at(waits.size() / 2).count(), waits.at(waits.size() * 99 / 100).count());
}

// It has one call open at a time. So that a long stall is not just one slow call among many, each call that fell due
// during it is counted too, as having waited for its end.
class Probe : public Producer {
 public:
  using Producer::Producer;

  bool next(std::size_t connection, Call& call) override {
    std::this_thread::sleep_until(started_ + interval);
    started_ = Clock::now();
    return Producer::next(connection, call);
  }

  void on_reply(std::size_t connection, std::string_view reply) override {
    for (Clock::duration waited = Clock::now() - started_; waited.count() > 0; waited -= interval) {
      waits.emplace_back(waited);
    }
    Producer::on_reply(connection, reply);
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    stopped_ = poll(&input, 1, 0) > 0;
  }

  [[nodiscard]] bool done() const override { return stopped_ || Producer::done(); }

  Waits waits;

 private:
  static constexpr std::chrono::milliseconds interval{5};

  Clock::time_point started_;
  bool stopped_ = false;
};

// One message is under way at a time: it is sent, wakes a poll and is deleted, and that poll is parked again.
class Waker : public Workload {
 public:
  Waker(const Options& options, Calls& calls) : options_(options), calls_(calls), polls_(options.connections + 2) {
    for (std::size_t i = 0; i < options.connections; ++i) to_park_.push_back(i % options.queues);
  }

  bool next(std::size_t connection, Call& call) override {
    polls_[connection].reset();
    if (!to_park_.empty()) {
      polls_[connection] = to_park_.back();
      calls_.receive({.queue = to_park_.back(), .wait = std::chrono::seconds(20)}, call);
      to_park_.pop_back();
      return true;
    }
    if (!woken_.empty()) {
      calls_.remove(woken_, call);
      woken_.clear();
    } else {
      if (awaited_ || changes_open_ > 0) return false;
      // Nothing tells a client that its poll is parked.
      std::this_thread::sleep_for(sent_ == 0 ? settling : std::chrono::milliseconds(1));
      awaited_ = ++sent_ * queue_stride * Options::run_length;
      calls_.send(std::array{*awaited_}, call);
      sent_at_ = Clock::now();
      if (sent_ == 1) warm_at_ = sent_at_ + settling;
    }
    ++changes_open_;
    return true;
  }

  void on_reply(std::size_t connection, std::string_view reply) override {
    const std::optional<std::size_t> queue = polls_[connection];
    if (!queue) return void(--changes_open_);
    const Clock::time_point now = Clock::now();
    to_park_.push_back(*queue);
    const std::size_t before = woken_.size();
    calls_.read_messages(reply, woken_);
    if (woken_.size() == before) return;
    if (woken_.size() > 1 || woken_[0].number != awaited_) throw std::runtime_error("a poll got the wrong message");
    awaited_.reset();
    if (sent_at_ >= warm_at_) waits.emplace_back(now - sent_at_);
  }

  [[nodiscard]] bool done() const override {
    return !waits.empty() && sent_at_ - warm_at_ > std::chrono::duration<double>(options_.seconds);
  }

  Waits waits;

 private:
  static constexpr std::chrono::milliseconds settling{1000};
  static constexpr std::uint64_t queue_stride = 7919;  // a prime, so that all queues take turns

  const Options& options_;
  Calls& calls_;
  std::vector<std::optional<std::size_t>> polls_;  // for each connection, the queue that it polls
  std::vector<std::size_t> to_park_;
  std::vector<Receipt> woken_;
  std::optional<std::uint64_t> awaited_;
  std::size_t changes_open_ = 0;  // sends and deletes
  std::uint64_t sent_ = 0;
  Clock::time_point sent_at_;
  Clock::time_point warm_at_;
};

}  // namespace

std::string probe(const Options& options) {
  Options single = options;
  single.batch = single.connections = 1;
  const std::unique_ptr<Calls> calls = calls_for(single);
  Probe workload(single, *calls, {0, single.messages});
  Connections(single.target, 1).run(workload);
  return percentiles(std::move(workload.waits));
}

std::string wake(const Options& options) {
  Options single = options;
  single.batch = 1;
  const std::unique_ptr<Calls> calls = calls_for(single);
  Waker workload(single, *calls);
  Connections(single.target, single.connections + 2).run(workload);
  return percentiles(std::move(workload.waits));
}

}  // namespace nixie::load
