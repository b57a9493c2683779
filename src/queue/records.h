#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/changes.h"
#include "queue/ids.h"

// The keys of stored records, and the version that each value starts with. docs/storage.md gives the layouts.
namespace nixie::queue {

enum class RecordType : char {
  queue = 'q',
  cursor = 'c',
  segment = 'g',
  chunk_state = 's',
  chunk_bodies = 'b',
  deduplication = 'd',
  receive_attempt = 'a',
  move_tasks = 'm',
  origin = 'o',
  lane = 'l',
  parcel = 'p',
  watermark = 'w',
  time_mark = 't',

  topic = 'T',
  subscription = 'S',
  signing_key = 'K',
  alarm = 'A',
  alarm_history = 'H',
  metric = 'M',
  function = 'F',
  function_version = 'V',
  function_code = 'Z',
  trigger = 'E',
};

[[nodiscard]] Key key_of(RecordType type, QueueId queue);
[[nodiscard]] Key key_of(RecordType type, QueueId queue, std::uint64_t number);
[[nodiscard]] Key key_of(RecordType type, QueueId queue, std::uint64_t number, std::string_view text);

[[nodiscard]] KeyRange range_of(RecordType type);
[[nodiscard]] KeyRange range_of(RecordType type, QueueId queue, std::uint64_t first = 0, std::uint64_t limit = -1);
[[nodiscard]] KeyRange chunk_states_of(QueueId queue, SegmentNumber segment);

// The fields of a key; those that it lacks are zero or empty. `text` points into the key.
struct KeyFields {
  QueueId queue{};
  std::uint64_t number = 0;
  std::string_view text;
};
[[nodiscard]] KeyFields fields_of(std::string_view key);

// A value holding only its version, to be appended to.
[[nodiscard]] std::string new_record();

// A reader placed after the version. Throws DamagedRecord for a version that this release does not know.
[[nodiscard]] ByteReader read_record(std::string_view value);

[[nodiscard]] QueueName stored_queue_name(std::string_view arn);

// Calls `visit` for each record of a range, in order. Throws if the store cannot be read.
using Scan = std::function<void(const KeyRange& range, const std::function<void(const Record&)>& visit)>;

}  // namespace nixie::queue
