#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "base/file.h"
#include "redrive/letter.h"

namespace nixie::redrive {

// Reads saved messages one at a time: JSON objects, compact or indented, one after another or in an array. An object
// is a message, or a reply of ReceiveMessage.
class DumpReader {
 public:
  static constexpr std::size_t max_record_bytes = 64 << 20;

  // "-" is standard input.
  [[nodiscard]] static Fallible<std::unique_ptr<DumpReader>> open(const std::string& path);

  DumpReader(File file, std::string name, std::size_t block_bytes = 256 << 10)
      : file_(std::move(file)), name_(std::move(name)), block_bytes_(block_bytes) {}

  // Empty at the end. A failure names the line.
  [[nodiscard]] Fallible<std::optional<Letter>> next();

  [[nodiscard]] Fallible<> rewind();

  // Of all the bytes read since the start.
  [[nodiscard]] std::uint64_t content_hash() const { return cursor_.hash; }

  // A failure that names the line of the last letter.
  [[nodiscard]] std::unexpected<Failure> bad_record(std::string_view reason) const;

 private:
  struct Record {
    client::Message message;
    std::uint64_t line = 0;
  };

  struct Cursor {
    std::string buffer;
    std::size_t at = 0;
    std::uint64_t line = 1;  // of `at`
    std::uint64_t record_line = 0;
    std::uint64_t position = 0;
    std::uint64_t hash = 0;
    bool in_array = false;
    bool ended = false;
    std::deque<Record> ready;
  };

  [[nodiscard]] std::string_view rest() const { return std::string_view(cursor_.buffer).substr(cursor_.at); }
  void advance(std::size_t size);
  Fallible<> fill();
  Fallible<bool> find_object();
  Fallible<> read_object();
  Fallible<> add_messages(client::Json object, std::string_view text);
  Fallible<> add_message(client::Json object);

  File file_;
  std::string name_;
  std::size_t block_bytes_;
  client::JsonParser parser_;
  Cursor cursor_;
};

}  // namespace nixie::redrive
