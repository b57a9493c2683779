#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "redrive/letter.h"

namespace nixie::redrive {

// Letters that wait for delivery, packed into batches by destination, count and bytes. Time is an argument.
class Outbox {
 public:
  // A batch can fail entry by entry. Unless the sink keeps order even so, a group has one letter out at a time.
  explicit Outbox(bool sink_keeps_order) : one_per_group_(!sink_keeps_order) {}

  void add(Letter letter);

  // A letter that was taken is to be taken again at `due`, still ahead of its group.
  void retry(Letter letter, Instant due);

  // A letter that was taken has arrived, so the next of its group may go.
  void delivered(const Letter& letter);

  // Takes out the letters that wait behind one that failed.
  [[nodiscard]] std::vector<Letter> take_group_of(const Letter& letter);

  [[nodiscard]] std::vector<Letter> take_all();

  // How many could be taken now.
  [[nodiscard]] std::size_t ready(Instant now);

  // At least one letter, if any is ready. Destinations take turns.
  [[nodiscard]] std::vector<Letter> take(std::size_t max_entries, std::size_t max_bytes);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Instant next_retry() const { return retries_.empty() ? Instant::max() : retries_.begin()->first; }

 private:
  using Line = std::deque<Letter>;

  void make_ready(Letter letter);

  bool one_per_group_;
  std::map<std::string, Line> ready_;             // by destination
  std::unordered_map<std::string, Line> behind_;  // by group, for each that has a letter ready or out
  std::multimap<Instant, Letter> retries_;
  std::string last_destination_;
  std::size_t ready_count_ = 0;
  std::size_t size_ = 0;
};

}  // namespace nixie::redrive
