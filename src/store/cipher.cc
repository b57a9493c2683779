// A sealed value is a salt, a counter, the ciphertext and its tag. The salt is random for each thread of each run, and
// the AES key is derived from it. So a counter can be the nonce, and none repeats however much is written.
#include "store/cipher.h"

#include <algorithm>
#include <array>
#include <memory>

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/log.h"

namespace nixie::store {
namespace {

constexpr std::size_t salt_bytes = 16;
constexpr std::size_t nonce_bytes = 12;  // the end of the salt, and the counter
constexpr std::size_t head_bytes = salt_bytes + 8;
constexpr std::size_t tag_bytes = 16;
constexpr std::uint64_t values_per_salt = 1 << 20;

// Setting a key costs more than a small value, so it stays until another is needed.
class Gcm {
 public:
  explicit Gcm(bool encrypts) {
    static const EVP_CIPHER* const algorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    invariant(EVP_CipherInit_ex2(context_.get(), algorithm, nullptr, nullptr, encrypts ? 1 : 0, nullptr) == 1);
  }

  void transform(const std::string& master, std::string_view head, ShardId shard, const Key& key, std::string_view in,
                 char* out) {
    const std::string_view salt = head.substr(0, salt_bytes);
    const bool keyed = salt == salt_ && master == master_;
    const Digest<32> derived = keyed ? Digest<32>() : hmac_sha256(master_ = master, salt_ = salt);
    std::string place;
    ByteWriter(place).number(shard).number(static_cast<unsigned>(key.family)).raw(key.bytes);
    int size = 0;
    invariant(EVP_CipherInit_ex2(context_.get(), nullptr, keyed ? nullptr : unsigned_bytes(derived.view()),
                                 unsigned_bytes(head.substr(head_bytes - nonce_bytes)), -1, nullptr) == 1 &&
              EVP_CipherUpdate(context_.get(), nullptr, &size, unsigned_bytes(place), static_cast<int>(place.size())) ==
                  1 &&
              EVP_CipherUpdate(context_.get(), reinterpret_cast<unsigned char*>(out), &size, unsigned_bytes(in),
                               static_cast<int>(in.size())) == 1);
  }

  bool finish() {
    std::array<unsigned char, 16> nothing{};
    int size = 0;
    return EVP_CipherFinal_ex(context_.get(), nothing.data(), &size) == 1;
  }

  bool tag(int control, char* bytes) { return EVP_CIPHER_CTX_ctrl(context_.get(), control, tag_bytes, bytes) == 1; }

 private:
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  std::string master_;
  std::string salt_;
};

}  // namespace

Fallible<Cipher> Cipher::from_file(const std::string& path) {
  auto text = read_text_file(path);
  NIXIE_TRY(text);
  std::erase_if(*text, [](unsigned char c) { return std::isspace(c) != 0; });
  if (text->size() != 64 || !std::ranges::all_of(*text, [](unsigned char c) { return std::isxdigit(c) != 0; }))
    return failure("{} must hold 64 hex digits and nothing else. `openssl rand -hex 32` makes a key.", path);
  return Cipher(boost::algorithm::unhex(*text));
}

std::string Cipher::seal(ShardId shard, const Key& key, std::string_view value) const {
  thread_local Gcm gcm(true);
  thread_local std::string salt;
  thread_local std::uint64_t count = 0;
  if (count % values_per_salt == 0) salt = random_bytes(salt_bytes);
  std::string head = salt;
  ByteWriter(head).fixed(count++);
  std::string sealed;
  sealed.resize_and_overwrite(head_bytes + value.size() + tag_bytes, [&](char* out, std::size_t /*room*/) {
    gcm.transform(key_, head, shard, key, value, std::ranges::copy(head, out).out);
    invariant(gcm.finish() && gcm.tag(EVP_CTRL_GCM_GET_TAG, out + head_bytes + value.size()));
    return head_bytes + value.size() + tag_bytes;
  });
  return sealed;
}

std::optional<std::string> Cipher::open(ShardId shard, const Key& key, std::string_view sealed) const {
  if (sealed.size() < head_bytes + tag_bytes) return std::nullopt;
  thread_local Gcm gcm(false);
  std::string value(sealed.size() - head_bytes - tag_bytes, '\0');
  std::string tag(sealed.substr(head_bytes + value.size()));
  gcm.transform(key_, sealed.substr(0, head_bytes), shard, key, sealed.substr(head_bytes, value.size()), value.data());
  if (!gcm.tag(EVP_CTRL_GCM_SET_TAG, tag.data()) || !gcm.finish()) return std::nullopt;
  return value;
}

}  // namespace nixie::store
