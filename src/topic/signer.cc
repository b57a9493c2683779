#include "topic/signer.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/log.h"

namespace nixie::topic {
namespace {

// It never expires, since a dead letter may be checked long after it was signed.
std::string certify(EVP_PKEY* key) {
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(X509_new(), X509_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new(BIO_s_mem()), BIO_free);
  X509* x = certificate.get();
  X509_NAME* name = X509_get_subject_name(x);
  invariant(X509_set_version(x, X509_VERSION_3) == 1 &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(x), random64() | 1) == 1 &&
            ASN1_TIME_set_string_X509(X509_getm_notBefore(x), "20000101000000Z") == 1 &&
            ASN1_TIME_set_string_X509(X509_getm_notAfter(x), "99991231235959Z") == 1 &&
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, unsigned_bytes("Nixie notifications"), -1, -1, 0) ==
                1 &&
            X509_set_issuer_name(x, name) == 1 && X509_set_pubkey(x, key) == 1 && X509_sign(x, key, EVP_sha256()) > 0 &&
            PEM_write_bio_X509(pem.get(), x) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(pem.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

}  // namespace

Signer::Signer(std::shared_ptr<EVP_PKEY> key, std::string certificate)
    : key_(std::move(key)),
      certificate_(std::move(certificate)),
      certificate_path_(fmt::format("{}{}.pem", path_start, to_hex(sha256(certificate_).view().substr(0, 16)))) {}

Signer Signer::generate() {
  const std::shared_ptr<EVP_PKEY> key(EVP_RSA_gen(2048), EVP_PKEY_free);
  invariant(key != nullptr);
  return {key, certify(key.get())};
}

void Signer::write(ByteWriter& out) const {
  std::string der(i2d_PrivateKey(key_.get(), nullptr), '\0');
  auto* next = reinterpret_cast<unsigned char*>(der.data());
  invariant(i2d_PrivateKey(key_.get(), &next) > 0);
  out.text(der).text(certificate_);
}

Signer Signer::read(ByteReader& in) {
  const std::string_view der = in.text();
  const unsigned char* next = unsigned_bytes(der);
  const std::shared_ptr<EVP_PKEY> key(d2i_PrivateKey(EVP_PKEY_RSA, nullptr, &next, std::ssize(der)), EVP_PKEY_free);
  if (!key) throw DamagedRecord("the signing key cannot be read");
  return {key, std::string(in.text())};
}

std::string Signer::sign(std::string_view text, int version) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::size_t size = EVP_PKEY_get_size(key_.get());
  std::string signature(size, '\0');
  invariant(EVP_DigestSignInit(context.get(), nullptr, version == 1 ? EVP_sha1() : EVP_sha256(), nullptr, key_.get()) ==
                1 &&
            EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                           unsigned_bytes(text), text.size()) == 1);
  return to_base64(signature);
}

}  // namespace nixie::topic
