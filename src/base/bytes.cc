#include "base/bytes.h"

#include <array>

#include <boost/endian/conversion.hpp>

namespace nixie {

ByteWriter& ByteWriter::fixed(std::uint64_t value) {
  std::array<unsigned char, 8> bytes{};
  boost::endian::store_big_u64(bytes.data(), value);
  return raw({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

ByteWriter& ByteWriter::map(const StringMap& entries) {
  number(entries.size());
  for (const auto& [key, value] : entries) text(key).text(value);
  return *this;
}

std::uint64_t ByteReader::number() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(raw(1).front());
    value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw DamagedRecord("a record holds an overlong number");
}

std::uint64_t ByteReader::fixed() {
  return boost::endian::load_big_u64(unsigned_bytes(raw(8)));
}

StringMap ByteReader::map() {
  StringMap entries;
  for (auto count = number(); count > 0; --count) {
    const std::string_view key = text();
    entries.emplace(key, text());
  }
  return entries;
}

std::string_view ByteReader::raw(std::size_t size) {
  if (size > rest_.size()) throw DamagedRecord("a record ends early");
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

}  // namespace nixie
