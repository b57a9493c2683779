#include "queue/deduplication.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/digest.h"
#include "queue/records.h"

namespace nixie::queue {
namespace {

// Entries are forgotten a generation at a time, which needs no second index by age.
constexpr std::chrono::seconds generation_span{60};

struct KeyHash {
  std::size_t operator()(const DeduplicationKey& key) const {
    std::size_t hash = 0;
    std::memcpy(&hash, key.bytes.data(), sizeof hash);
    return hash;
  }
};

// Both from the start of the generation.
struct Accepted {
  std::uint32_t sequence_offset;
  std::uint32_t millis;
};

}  // namespace

struct DeduplicationWindow::Generation {
  Timestamp start;
  Sequence first = 0;
  boost::unordered_flat_map<DeduplicationKey, Accepted, KeyHash> accepted;
  std::vector<Sequence> blocks;  // the records whose last entry is here

  [[nodiscard]] Timestamp expiry() const { return start + generation_span + deduplication_period; }
};

DeduplicationKey DeduplicationKey::of(std::string_view group_id, std::string_view deduplication_id) {
  // Neither id can hold a space.
  const Digest<32> digest = sha256(std::string(group_id).append(" ").append(deduplication_id));
  DeduplicationKey key;
  std::copy_n(digest.bytes.begin(), key.bytes.size(), key.bytes.begin());
  return key;
}

DeduplicationWindow::DeduplicationWindow(QueueId queue, Changes& changes) : queue_(queue), changes_(changes) {}

DeduplicationWindow::~DeduplicationWindow() = default;

std::optional<Sequence> DeduplicationWindow::find(const DeduplicationKey& key, Timestamp now) const {
  for (const Generation& generation : generations_) {
    const auto found = generation.accepted.find(key);
    if (found != generation.accepted.end() &&
        now < generation.start + Duration(found->second.millis) + deduplication_period) {
      return generation.first + found->second.sequence_offset;
    }
  }
  return std::nullopt;
}

void DeduplicationWindow::remember(const DeduplicationKey& key, Sequence sequence, Timestamp now) {
  if (block_.empty()) {
    block_ = new_record();
    block_start_ = sequence;
  }
  ByteWriter(block_).raw({key.bytes.data(), key.bytes.size()}).number(sequence - block_start_).time(now);
  index(key, sequence, block_start_, now);
}

void DeduplicationWindow::index(const DeduplicationKey& key, Sequence sequence, Sequence block, Timestamp time) {
  if (generations_.empty() || time >= generations_.back().start + generation_span) {
    // A block is erased with the generation of its last entry.
    if (sequence != block && !generations_.empty()) generations_.back().blocks.pop_back();
    generations_.push_back({.start = time, .first = sequence});
  }
  Generation& newest = generations_.back();
  if (newest.blocks.empty() || newest.blocks.back() != block) newest.blocks.push_back(block);
  newest.accepted[key] = {static_cast<std::uint32_t>(sequence - newest.first),
                          static_cast<std::uint32_t>((time - newest.start).count())};
}

void DeduplicationWindow::forget_expired(Timestamp now) {
  while (!generations_.empty() && generations_.front().expiry() <= now) {
    flush();
    for (const Sequence block : generations_.front().blocks)
      changes_.erase(key_of(RecordType::deduplication, queue_, block));
    generations_.pop_front();
  }
}

Timestamp DeduplicationWindow::next_expiry() const {
  return generations_.empty() ? never : generations_.front().expiry();
}

std::size_t DeduplicationWindow::size() const {
  std::size_t size = 0;
  for (const Generation& generation : generations_) size += generation.accepted.size();
  return size;
}

void DeduplicationWindow::flush() {
  if (!block_.empty()) changes_.put(key_of(RecordType::deduplication, queue_, block_start_), std::exchange(block_, {}));
}

void DeduplicationWindow::clear() {
  forget_expired(never);
}

void DeduplicationWindow::restore(const Record& record) {
  const Sequence block = fields_of(record.key).number;
  for (ByteReader in = read_record(*record.value); !in.done();) {
    DeduplicationKey key;
    std::ranges::copy(in.raw(key.bytes.size()), key.bytes.begin());
    const Sequence sequence = block + in.number();
    index(key, sequence, block, in.time());
  }
}

}  // namespace nixie::queue
