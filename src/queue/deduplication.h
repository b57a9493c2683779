#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "base/changes.h"
#include "queue/ids.h"

namespace nixie::queue {

inline constexpr std::chrono::minutes deduplication_period{5};

// 96 bits of a SHA-256, so that no sender can make another's message look like a duplicate.
struct DeduplicationKey {
  std::array<char, 12> bytes{};

  // `group_id` is empty where the scope is the queue.
  [[nodiscard]] static DeduplicationKey of(std::string_view group_id, std::string_view deduplication_id);
  bool operator==(const DeduplicationKey&) const = default;
};

// The deduplication ids that a FIFO queue accepted in the last five minutes. They outlive their messages.
class DeduplicationWindow {
 public:
  DeduplicationWindow(QueueId queue, Changes& changes);
  ~DeduplicationWindow();

  // The sequence of the earlier send that `key` repeats.
  [[nodiscard]] std::optional<Sequence> find(const DeduplicationKey& key, Timestamp now) const;
  void remember(const DeduplicationKey& key, Sequence sequence, Timestamp now);

  void forget_expired(Timestamp now);
  [[nodiscard]] Timestamp next_expiry() const;
  [[nodiscard]] std::size_t size() const;

  void flush();
  void clear();
  void restore(const Record& record);

 private:
  struct Generation;

  void index(const DeduplicationKey& key, Sequence sequence, Sequence block, Timestamp time);

  QueueId queue_;
  Changes& changes_;
  std::list<Generation> generations_;
  std::string block_;  // the entries of the open batch
  Sequence block_start_ = 0;
};

}  // namespace nixie::queue
