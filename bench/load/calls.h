#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "connections.h"
#include "messages.h"
#include "options.h"

namespace nixie::load {

struct Receipt {
  std::uint64_t number = 0;
  std::string handle;
};

struct Poll {
  std::size_t queue = 0;
  std::size_t most = 1;
  std::chrono::seconds hide{600};
  std::chrono::seconds wait{0};
};

// Writes SQS calls and reads their replies, in one protocol. The readers throw std::runtime_error at a wrong reply.
class Calls {
 public:
  virtual ~Calls() = default;

  // All of `numbers` belong to one queue.
  virtual void send(std::span<const std::uint64_t> numbers, Call& call) const = 0;
  virtual void receive(const Poll& poll, Call& call) const = 0;
  virtual void remove(std::span<const Receipt> receipts, Call& call) const = 0;

  // Of a send or a delete.
  virtual void expect_success(std::string_view reply, std::size_t entries) = 0;

  // Appends the messages of a receive, having checked their bodies and attributes.
  virtual void read_messages(std::string_view reply, std::vector<Receipt>& receipts) = 0;

 protected:
  Calls(const Options& options, Messages::Encode encode) : options(options), messages(options, encode) {}

  [[nodiscard]] bool batched() const { return options.batch > 1; }
  [[nodiscard]] bool grouped() const { return options.groups > 0 || options.group_each; }

  // Differs between runs, so that a FIFO queue can be used again.
  [[nodiscard]] std::uint64_t deduplication_id(std::uint64_t number) const { return salt_ + number; }

  [[nodiscard]] std::uint64_t delay_seconds(std::uint64_t number) const {
    return options.min_delay_seconds + hash64(number, 3) % (options.max_delay_seconds - options.min_delay_seconds + 1);
  }

  const Options& options;
  const Messages messages;

 private:
  std::uint64_t salt_ = random64() >> 1;
};

[[nodiscard]] std::unique_ptr<Calls> json_calls(const Options& options);
[[nodiscard]] std::unique_ptr<Calls> query_calls(const Options& options);

// Its sends publish to the topic, in batches, with the attributes kind ("order") and amount (0 to 999).
[[nodiscard]] std::unique_ptr<Calls> topic_calls(const Options& options);

[[nodiscard]] inline std::unique_ptr<Calls> calls_for(const Options& options) {
  if (!options.topic_arn.empty()) return topic_calls(options);
  return options.query ? query_calls(options) : json_calls(options);
}

}  // namespace nixie::load
