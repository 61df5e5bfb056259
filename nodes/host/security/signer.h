#pragma once

#include <string>
#include <vector>

#include "nodes/host/security/authority.h"
#include "nodes/host/security/pem.h"

namespace tabletop::security {

// An authority in memory: what goes into its certificates and its revocation list.
struct Signer {
  Owned<EVP_PKEY> key;
  Owned<X509> certificate;
  Owned<X509_CRL> revocations;

  static Signer Found(const std::string& cluster);

  // It never outlasts the signer's own. INVALID_ARGUMENT for a name or host that a certificate cannot hold.
  absl::StatusOr<Owned<X509>> Certify(const Subject& subject, EVP_PKEY& subject_key, Duration lifetime) const;
  void Revoke(X509& issued);

  bool Signed(X509& issued) const;
  // Only for one that it signed.
  IssuedCertificate Describe(X509& issued) const;
};

Owned<EVP_PKEY> NewKey();

}  // namespace tabletop::security
