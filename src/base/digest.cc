#include "base/digest.h"

#include <memory>

#include <boost/endian/conversion.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <xxhash.h>

#include "base/log.h"

namespace nixie {
namespace {

// Fetching an algorithm or making a context costs more than hashing a short message, so each thread keeps its own.
class Hasher {
 public:
  explicit Hasher(const char* name) : algorithm_(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free) {}

  template <std::size_t Size>
  Digest<Size> hash(std::string_view data) {
    Digest<Size> digest;
    invariant(EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) == 1 &&
              EVP_DigestUpdate(context_.get(), data.data(), data.size()) == 1 &&
              EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.bytes.data()), nullptr) == 1);
    return digest;
  }

 private:
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> algorithm_;
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

Digest<16> md5(std::string_view data) {
  thread_local Hasher hasher("MD5");
  return hasher.hash<16>(data);
}

Digest<32> sha256(std::string_view data) {
  thread_local Hasher hasher("SHA256");
  return hasher.hash<32>(data);
}

Digest<32> hmac_sha256(std::string_view key, std::string_view data) {
  thread_local const auto context = [] {
    static EVP_MAC* const algorithm = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
    std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> made(EVP_MAC_CTX_new(algorithm), EVP_MAC_CTX_free);
    std::string name = "SHA256";
    const std::array parameters{OSSL_PARAM_construct_utf8_string("digest", name.data(), 0), OSSL_PARAM_construct_end()};
    invariant(EVP_MAC_CTX_set_params(made.get(), parameters.data()) == 1);
    return made;
  }();
  // A null key means the previous one, and saves preparing it again.
  thread_local std::string previous_key;
  const bool same_key = !key.empty() && equal_in_constant_time(key, previous_key);
  if (!same_key) previous_key = key;
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
  };
  Digest<32> digest;
  std::size_t size = 0;
  invariant(EVP_MAC_init(context.get(), same_key ? nullptr : bytes(key), same_key ? 0 : key.size(), nullptr) == 1 &&
            EVP_MAC_update(context.get(), bytes(data), data.size()) == 1 &&
            EVP_MAC_final(context.get(), reinterpret_cast<unsigned char*>(digest.bytes.data()), &size, 32) == 1);
  return digest;
}

bool equal_in_constant_time(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::uint64_t hash64(std::string_view data, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data.data(), data.size(), seed);
}

std::uint64_t hash64(std::uint64_t value, std::uint64_t seed) {
  boost::endian::native_to_little_inplace(value);
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

std::uint64_t random64() {
  std::uint64_t value = 0;
  invariant(RAND_bytes(reinterpret_cast<unsigned char*>(&value), sizeof value) == 1);
  return value;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  invariant(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1);
  return bytes;
}

}  // namespace nixie
