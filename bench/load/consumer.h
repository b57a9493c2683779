#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <vector>

#include "calls.h"

namespace nixie::load {

// Checks that each message comes once, from its own queue, and in its FIFO group's order.
class Ledger {
 public:
  Ledger(const Options& options, Numbers numbers);

  // Throws std::runtime_error if the message should not have come now.
  void record(std::uint64_t number, std::size_t queue);

  // Throws std::runtime_error if none has come for half a minute.
  void expect_progress();

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  const Options& options_;
  Numbers numbers_;
  std::vector<bool> seen_;
  std::vector<std::uint64_t> due_;  // for each group
  std::uint64_t count_ = 0;
  std::uint64_t count_at_check_ = 0;
  Clock::time_point last_progress_ = Clock::now();
};

// Receives and deletes. It never asks for more messages than are still to come, so it leaves no receive open.
class Consumer : public Workload {
 public:
  // Without a `wait`, each empty receive retires a connection, so that none spins while FIFO groups are busy.
  Consumer(const Options& options, Calls& calls, Numbers numbers, std::chrono::seconds wait);

  bool next(std::size_t connection, Call& call) override;
  void on_reply(std::size_t connection, std::string_view reply) override;
  [[nodiscard]] bool done() const override { return deleted_ == wanted_; }

  [[nodiscard]] std::uint64_t deleted() const { return deleted_; }

 private:
  struct OpenCall {
    Poll poll;
    std::size_t deletes = 0;
  };

  void expect_from(std::size_t queue, std::uint64_t messages);
  void delete_later(std::vector<Receipt> receipts);

  const Options& options_;
  Calls& calls_;
  Ledger ledger_;
  std::chrono::seconds wait_;
  std::vector<std::uint64_t> unasked_;  // for each queue: messages that no open receive has asked for
  std::deque<std::size_t> to_ask_;      // the queues that have some
  std::vector<Receipt> held_;           // until all have come, if they are shuffled
  std::deque<std::vector<Receipt>> to_delete_;
  std::vector<OpenCall> open_;  // for each connection
  std::size_t idle_;            // connections
  std::size_t retired_ = 0;
  std::uint64_t wanted_ = 0;
  std::uint64_t deleted_ = 0;
};

}  // namespace nixie::load
