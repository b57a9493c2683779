#include "redrive/outbox.h"

#include <algorithm>
#include <iterator>

namespace nixie::redrive {

void Outbox::make_ready(Letter letter) {
  Line& line = ready_[letter.destination];
  line.push_back(std::move(letter));
  ++ready_count_;
}

void Outbox::add(Letter letter) {
  ++size_;
  if (letter.ordered && one_per_group_) {
    const auto [group, first] = behind_.try_emplace(std::string(letter.message.group()));
    if (!first) return group->second.push_back(std::move(letter));
  }
  make_ready(std::move(letter));
}

void Outbox::retry(Letter letter, Instant due) {
  ++size_;
  retries_.emplace(due, std::move(letter));
}

void Outbox::delivered(const Letter& letter) {
  const auto group = letter.ordered ? behind_.find(std::string(letter.message.group())) : behind_.end();
  if (group == behind_.end()) return;
  if (group->second.empty()) {
    behind_.erase(group);
    return;
  }
  make_ready(std::move(group->second.front()));
  group->second.pop_front();
}

std::vector<Letter> Outbox::take_group_of(const Letter& letter) {
  std::vector<Letter> taken;
  if (!letter.ordered) return taken;
  const std::string group(letter.message.group());
  if (auto node = behind_.extract(group)) std::ranges::move(node.mapped(), std::back_inserter(taken));
  for (auto line = ready_.begin(); !one_per_group_ && line != ready_.end();) {
    Line others;
    for (Letter& one : line->second) {
      one.message.group() == group ? taken.push_back(std::move(one)) : others.push_back(std::move(one));
    }
    ready_count_ -= line->second.size() - others.size();
    line->second.swap(others);
    line = line->second.empty() ? ready_.erase(line) : std::next(line);
  }
  size_ -= taken.size();
  return taken;
}

std::vector<Letter> Outbox::take_all() {
  std::vector<Letter> taken;
  for (auto& [destination, line] : ready_) std::ranges::move(line, std::back_inserter(taken));
  for (auto& [group, line] : behind_) std::ranges::move(line, std::back_inserter(taken));
  for (auto& [due, letter] : retries_) taken.push_back(std::move(letter));
  *this = Outbox(!one_per_group_);
  return taken;
}

std::size_t Outbox::ready(Instant now) {
  while (next_retry() <= now) make_ready(std::move(retries_.extract(retries_.begin()).mapped()));
  return ready_count_;
}

std::vector<Letter> Outbox::take(std::size_t max_entries, std::size_t max_bytes) {
  std::vector<Letter> batch;
  if (ready_.empty()) return batch;
  auto entry = ready_.upper_bound(last_destination_);
  if (entry == ready_.end()) entry = ready_.begin();
  last_destination_ = entry->first;
  Line& line = entry->second;
  batch.reserve(std::min(max_entries, line.size()));
  for (std::size_t bytes = 0; !line.empty() && batch.size() < max_entries; line.pop_front()) {
    bytes += line.front().message.size();
    if (!batch.empty() && (bytes > max_bytes || line.front().alone || batch.front().alone)) break;
    batch.push_back(std::move(line.front()));
  }
  if (line.empty()) ready_.erase(entry);
  ready_count_ -= batch.size();
  size_ -= batch.size();
  return batch;
}

}  // namespace nixie::redrive
