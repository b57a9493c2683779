#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "queue/records.h"

namespace nixie::alarm {

// What has happened to a shard's alarms, deleted ones included, in the last 30 days or as far back as its bytes reach.
class Journal {
 public:
  enum class Kind : std::uint8_t { configuration, state, action };

  struct Item {
    Timestamp time;
    Kind kind = Kind::state;
    std::string alarm_arn;
    std::string summary;
    std::string data;  // JSON
    std::uint64_t number = 0;
  };

  explicit Journal(Changes& changes, std::size_t budget_bytes = 32 << 20)
      : changes_(changes), budget_bytes_(budget_bytes) {}

  void add(Item item);
  void forget_expired(Timestamp now);

  // Oldest first.
  [[nodiscard]] const std::deque<Item>& items() const { return items_; }

  void load(const queue::Scan& scan);
  void clear();

 private:
  void keep(Item item);
  void drop_oldest();

  Changes& changes_;
  std::size_t budget_bytes_;
  std::deque<Item> items_;
  std::size_t bytes_ = 0;
  std::uint64_t last_number_ = 0;
};

}  // namespace nixie::alarm
