#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aws/message_attributes.h"
#include "base/bytes.h"
#include "base/time.h"
#include "base/uuid.h"
#include "queue/ids.h"

// A message as it is stored. Decoded forms point into the bytes that they were decoded from.
namespace nixie::queue {

// What the sender gave.
struct Content {
  std::string_view group_id;
  std::string_view deduplication_id;
  std::string_view trace_header;
  std::string_view body_md5;  // 16 bytes
  std::string_view body;
  aws::MessageAttributes attributes;

  [[nodiscard]] std::string encode() const;
  [[nodiscard]] std::string encode_with_digest() const;  // of the body, in the place of `body_md5`
  [[nodiscard]] static Content decode(std::string_view bytes);

  // Without decoding the rest.
  [[nodiscard]] static std::string_view group_id_of(std::string_view bytes);

  // As SQS counts it.
  [[nodiscard]] static std::size_t size_of(std::string_view bytes);
};

// One delivery, and what the consumer said went wrong with it.
struct Attempt {
  Timestamp received_at;
  std::string error;

  bool operator==(const Attempt&) const = default;
};

inline constexpr std::size_t max_attempts_kept = 5;
inline constexpr std::size_t max_error_bytes = 1024;

void write_attempts(ByteWriter& out, const std::vector<Attempt>& attempts);
[[nodiscard]] std::vector<Attempt> read_attempts(ByteReader& in);

enum class DeathReason : std::uint8_t { max_receives, rejected, expired, overflow, undeliverable, function_error };
inline constexpr std::size_t death_reasons = 6;

[[nodiscard]] std::string_view name_of(DeathReason reason);

struct Death {
  DeathReason reason = DeathReason::max_receives;
  std::string_view source_arn;
  Timestamp died_at;
  std::vector<Attempt> attempts;
  std::uint32_t overflows = 0;  // in a row, from queue to queue, with no delivery between
};

// The part that does not change while the message stays in one queue.
struct Message {
  Uuid id;
  std::uint32_t redrives = 0;  // returns from a dead-letter queue, of any kind
  std::uint32_t replays = 0;   // automatic returns since a person last sent it back
  std::optional<Death> death;
  std::string_view content;  // an encoded Content

  void write(ByteWriter& out) const;
  [[nodiscard]] static Message read(ByteReader& in);
};

enum class Phase : std::uint8_t {
  visible,
  delayed,    // by a send's delay or by the retry policy
  in_flight,  // received, until its visibility timeout ends
  departing,  // in a parcel to another queue
};

// A message and its delivery state at one moment. Safe to take to another thread.
struct Snapshot {
  Bytes chunk;
  std::uint32_t offset = 0;
  Sequence sequence = 0;
  Phase phase = Phase::visible;
  std::uint32_t receive_count = 0;
  Timestamp sent_at;
  Timestamp first_received_at;  // zero if it never was
  Timestamp hidden_until;

  [[nodiscard]] Message message() const;
};

}  // namespace nixie::queue
