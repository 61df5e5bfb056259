#include "nodes/host/security/pem.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <ctime>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::security {
namespace {

template <typename T>
absl::StatusOr<Owned<T>> ReadPem(const std::string& path, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                 std::string_view what) {
  ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  const Owned<BIO> in(BIO_new_mem_buf(text.data(), text.size()));
  char no_password[] = "";  // Or OpenSSL would ask at the terminal.
  Owned<T> parsed(read(in.get(), nullptr, nullptr, no_password));
  ERR_clear_error();
  if (parsed != nullptr) return parsed;
  return absl::FailedPreconditionError(fmt::format("{} does not hold {} in PEM form", Quote(path), what));
}

std::string Written(const auto& write) {
  const Owned<BIO> out(BIO_new(BIO_s_mem()));
  TT_CHECK(write(out.get()) == 1);
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(out.get(), &text);
  return {text, size};
}

}  // namespace

void Free::operator()(BIO* bio) const { BIO_free(bio); }
void Free::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void Free::operator()(X509* certificate) const { X509_free(certificate); }
void Free::operator()(X509_CRL* revocations) const { X509_CRL_free(revocations); }
void Free::operator()(X509_STORE_CTX* check) const { X509_STORE_CTX_free(check); }
void Free::operator()(X509_STORE* store) const { X509_STORE_free(store); }
void Free::operator()(ASN1_STRING* value) const { ASN1_STRING_free(value); }
void Free::operator()(SSL_CTX* context) const { SSL_CTX_free(context); }

absl::StatusOr<Owned<X509>> ReadCertificate(const std::string& path) {
  return ReadPem(path, PEM_read_bio_X509, "a certificate");
}

absl::StatusOr<Owned<X509_CRL>> ReadRevocations(const std::string& path) {
  return ReadPem(path, PEM_read_bio_X509_CRL, "a revocation list");
}

absl::StatusOr<Identity> Identity::Read(const std::string& certificate_path, const std::string& key_path) {
  Identity identity;
  ASSIGN_OR_RETURN(identity.certificate, ReadCertificate(certificate_path));
  ASSIGN_OR_RETURN(identity.key, ReadPem(key_path, PEM_read_bio_PrivateKey, "an unencrypted private key"));
  if (X509_check_private_key(identity.certificate.get(), identity.key.get()) == 1) return identity;
  ERR_clear_error();
  return absl::FailedPreconditionError(
      fmt::format("{} is not the key of {}; copy both again", Quote(key_path), Quote(certificate_path)));
}

std::string ToPem(const EVP_PKEY& key) {
  return Written([&](BIO* out) { return PEM_write_bio_PrivateKey(out, &key, nullptr, nullptr, 0, nullptr, nullptr); });
}

std::string ToPem(const X509& certificate) {
  return Written([&](BIO* out) { return PEM_write_bio_X509(out, &certificate); });
}

std::string ToPem(const X509_CRL& revocations) {
  return Written([&](BIO* out) { return PEM_write_bio_X509_CRL(out, &revocations); });
}

WallTime ExpiryOf(const X509& certificate) {
  std::tm expiry{};
  if (ASN1_TIME_to_tm(X509_get0_notAfter(&certificate), &expiry) != 1) return {};
  // Some authorities write "never" as the year 9999, which a WallTime cannot hold.
  constexpr auto kLast = std::chrono::floor<std::chrono::seconds>(Duration::max());
  return WallTime(std::clamp(std::chrono::seconds(timegm(&expiry)), 0s, kLast));
}

}  // namespace tabletop::security
