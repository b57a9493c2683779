// Debian builds RocksDB for the oldest processors, so its CRC-32C is a table look-up that takes a fifth of the server's
// time. The linker sends its calls here instead: see CMakeLists.txt.
#include <cstddef>
#include <cstdint>

#include <isa-l/crc.h>

namespace nixie::store {

std::uint32_t extend_crc32c(std::uint32_t crc, unsigned char* bytes,
                            std::size_t size) asm("__wrap__ZN7rocksdb6crc32c6ExtendEjPKcm");

// RocksDB sums a block or a value at a time, and a value is far below 2 GiB.
std::uint32_t extend_crc32c(std::uint32_t crc, unsigned char* bytes, std::size_t size) {
  return ~crc32_iscsi(bytes, static_cast<int>(size), ~crc);
}

}  // namespace nixie::store
