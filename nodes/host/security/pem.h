// OpenSSL's keys, certificates and revocation lists, and their text.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "engine/runtime/units.h"

namespace tabletop::security {

struct Free {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(X509* certificate) const;
  void operator()(X509_CRL* revocations) const;
  void operator()(X509_STORE_CTX* check) const;
  void operator()(X509_STORE* store) const;
  void operator()(ASN1_STRING* value) const;
  void operator()(SSL_CTX* context) const;
};
template <typename T>
using Owned = std::unique_ptr<T, Free>;

// FAILED_PRECONDITION if the file holds no such thing.
absl::StatusOr<Owned<X509>> ReadCertificate(const std::string& path);
absl::StatusOr<Owned<X509_CRL>> ReadRevocations(const std::string& path);

// A certificate, with the key that proves it.
struct Identity {
  Owned<X509> certificate;
  Owned<EVP_PKEY> key;

  // FAILED_PRECONDITION if the two do not match.
  static absl::StatusOr<Identity> Read(const std::string& certificate_path, const std::string& key_path);
};

std::string ToPem(const EVP_PKEY& key);
std::string ToPem(const X509& certificate);
std::string ToPem(const X509_CRL& revocations);

WallTime ExpiryOf(const X509& certificate);

}  // namespace tabletop::security
