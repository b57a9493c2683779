#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/time.h"

namespace nixie {

// Immutable bytes that a batch, a cache and a reply can hold at once.
using Bytes = std::shared_ptr<const std::string>;

[[nodiscard]] inline Bytes share(std::string bytes) {
  return std::make_shared<const std::string>(std::move(bytes));
}

// As C libraries take them.
[[nodiscard]] inline const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

using StringMap = std::map<std::string, std::string, std::less<>>;

// Appends the primitives of stored records to a string.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  // LEB128.
  ByteWriter& number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<char>(value | 0x80));
    out_.push_back(static_cast<char>(value));
    return *this;
  }

  // Eight bytes, big-endian, so that keys sort as their numbers do.
  ByteWriter& fixed(std::uint64_t value);

  ByteWriter& flag(bool value) { return number(value ? 1 : 0); }
  ByteWriter& time(Timestamp value) { return number(epoch_millis(value)); }
  ByteWriter& text(std::string_view value) { return number(value.size()).raw(value); }
  ByteWriter& map(const StringMap& entries);
  ByteWriter& raw(std::string_view value) {
    out_.append(value);
    return *this;
  }

 private:
  std::string& out_;
};

// Bytes that no ByteWriter of this release could have written.
class DamagedRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reads what ByteWriter wrote. Throws DamagedRecord rather than read past the end. Views point into the input.
class ByteReader {
 public:
  explicit ByteReader(std::string_view in) : rest_(in) {}

  std::uint64_t number();
  std::uint64_t fixed();
  bool flag() { return number() != 0; }
  Timestamp time() { return from_epoch_millis(static_cast<std::int64_t>(number())); }
  std::string_view text() { return raw(number()); }
  StringMap map();
  std::string_view raw(std::size_t size);

  // A value of an enumeration whose values run from zero to `last`.
  template <class Enum>
  Enum choice(Enum last) {
    const std::uint64_t value = number();
    if (value > static_cast<std::uint64_t>(last)) throw DamagedRecord("a record holds an unknown value");
    return static_cast<Enum>(value);
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace nixie
