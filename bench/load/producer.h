#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "calls.h"

namespace nixie::load {

// Sends messages. A FIFO group has one send open at a time, or its order would be unknown.
class Producer : public Workload {
 public:
  Producer(const Options& options, Calls& calls, Numbers numbers);

  bool next(std::size_t connection, Call& call) override;
  void on_reply(std::size_t connection, std::string_view reply) override;
  [[nodiscard]] bool done() const override { return acknowledged_ == numbers_.end - numbers_.first; }

  [[nodiscard]] std::uint64_t started() const { return started_; }

 private:
  struct OpenSend {
    std::uint64_t next = 0;  // the number after its last
    std::size_t entries = 0;
  };

  void offer(std::uint64_t number);

  const Options& options_;
  Calls& calls_;
  Numbers numbers_;
  std::deque<std::uint64_t> ready_;  // the first numbers of the sends that may start
  std::vector<OpenSend> open_;       // for each connection
  std::vector<std::uint64_t> batch_;
  std::uint64_t started_ = 0;
  std::uint64_t acknowledged_ = 0;
};

}  // namespace nixie::load
