#include "base/network.h"

#include <arpa/inet.h>

namespace nixie {

std::string address_bytes(std::string_view text) {
  if (text.size() >= INET6_ADDRSTRLEN || text.contains('\0')) return {};
  const bool six = text.contains(':');
  std::string bytes(six ? 16 : 4, '\0');
  return inet_pton(six ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) == 1 ? bytes : std::string();
}

bool Network::contains(std::string_view other) const {
  const std::size_t whole_bytes = bits / 8;
  if (other.size() != address.size() || !address.starts_with(other.substr(0, whole_bytes))) return false;
  return bits % 8 == 0 || static_cast<unsigned char>(address[whole_bytes] ^ other[whole_bytes]) >> (8 - bits % 8) == 0;
}

}  // namespace nixie
