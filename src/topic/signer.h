#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/bytes.h"

struct evp_pkey_st;

namespace nixie::topic {

// The RSA key that signs envelopes, and its self-signed certificate. Thread-safe.
class Signer {
 public:
  // Takes a tenth of a second or more, so it is not for a shard's thread.
  [[nodiscard]] static Signer generate();

  void write(ByteWriter& out) const;
  [[nodiscard]] static Signer read(ByteReader& in);

  // In base64. Version 1 is over SHA-1, and version 2 over SHA-256.
  [[nodiscard]] std::string sign(std::string_view text, int version) const;

  [[nodiscard]] const std::string& certificate() const { return certificate_; }  // PEM
  [[nodiscard]] const std::string& certificate_path() const { return certificate_path_; }

  static constexpr std::string_view path_start = "/SimpleNotificationService-";

 private:
  Signer(std::shared_ptr<evp_pkey_st> key, std::string certificate);

  std::shared_ptr<evp_pkey_st> key_;
  std::string certificate_;
  std::string certificate_path_;
};

}  // namespace nixie::topic
