#include "base/uuid.h"

#include <boost/endian/conversion.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "base/digest.h"

namespace nixie {

Uuid Uuid::random() {
  thread_local const std::uint64_t seed = random64();
  thread_local std::uint64_t count = 0;
  return derive(seed, ++count);
}

Uuid Uuid::derive(std::uint64_t seed, std::uint64_t number) {
  return {hash64(number, seed), hash64(number, ~seed)};
}

std::string Uuid::text() const {
  boost::uuids::uuid uuid{};
  boost::endian::store_big_u64(uuid.begin(), (high & ~0xf000ULL) | 0x4000);
  boost::endian::store_big_u64(uuid.begin() + 8, (low >> 2) | (1ULL << 63));
  return to_string(uuid);
}

}  // namespace nixie
