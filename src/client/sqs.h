#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aws/arn.h"
#include "client/connection.h"
#include "client/message.h"

namespace nixie::client {

// A queue is known by its ARN, whose resource is its name.
using QueueArn = aws::Arn;

[[nodiscard]] inline bool is_fifo(std::string_view name_or_arn) {
  return name_or_arn.ends_with(".fifo");
}

struct Depth {
  std::uint64_t visible = 0;
  std::uint64_t in_flight = 0;
  std::uint64_t delayed = 0;

  [[nodiscard]] std::uint64_t total() const { return visible + in_flight + delayed; }
};

struct RedrivePolicy {
  QueueArn target;
  std::int64_t max_receives = 0;
};

struct QueueInfo {
  QueueArn arn;
  Depth depth;
  Duration retention{};
  Duration visibility{};
  std::optional<RedrivePolicy> policy;
};

using QueueAttributes = std::map<std::string, std::string>;

struct Receive {
  std::size_t count = aws::max_batch_entries;
  std::chrono::seconds wait{};
  std::chrono::seconds visibility{};
};

struct Outgoing {
  const Message* message;
  std::string deduplication_id;  // empty for a standard queue
};

// SQS's actions. Those with a handler return at once; the others wait for the reply.
class Sqs {
 public:
  explicit Sqs(Connection& connection) : connection_(connection) {}

  [[nodiscard]] Connection& connection() const { return connection_; }

  [[nodiscard]] Called<QueueArn> find_queue(const std::string& region, const std::string& name);
  [[nodiscard]] Called<std::vector<QueueArn>> list_queues(const std::string& region);
  [[nodiscard]] Called<std::vector<QueueArn>> list_sources(const QueueArn& dlq);
  [[nodiscard]] Called<QueueArn> create_queue(const std::string& region, const std::string& name,
                                              const QueueAttributes& attributes);
  [[nodiscard]] Called<void> set_attributes(const QueueArn& queue, const QueueAttributes& attributes);
  [[nodiscard]] Called<QueueInfo> describe(const QueueArn& queue);
  void describe(const QueueArn& queue, Handler<QueueInfo> handler);

  void receive(const QueueArn& queue, const Receive& how, Handler<std::vector<Message>> handler);

  // Never repeated, because a repeat could be a duplicate.
  void send(const QueueArn& queue, std::span<const Outgoing> entries, Handler<BatchResult> handler);

  void remove(const QueueArn& queue, std::span<const std::string> handles, Handler<BatchResult> handler);
  void change_visibility(const QueueArn& queue, std::span<const std::string> handles, std::chrono::seconds timeout,
                         Handler<BatchResult> handler);

  // For other actions on a queue: an open request object that names it, and the call that sends that.
  [[nodiscard]] JsonWriter request_for(const QueueArn& queue) const;
  [[nodiscard]] static Call call_for(std::string target, const QueueArn& queue, JsonWriter& request);

 private:
  Connection& connection_;
};

// The queue that a URL's last two segments name. Empty if it has fewer.
[[nodiscard]] std::optional<QueueArn> queue_at(std::string_view url, const std::string& region);

// The member Messages of a reply.
[[nodiscard]] Called<std::vector<Message>> read_messages(const Reply& reply);

}  // namespace nixie::client
