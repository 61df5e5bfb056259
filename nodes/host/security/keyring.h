#pragma once

#include <array>
#include <string>

#include "nodes/host/security/pem.h"
#include "nodes/host/security/tls_files.h"

namespace tabletop::security {

// What a process shows its peers and whom it believes, as its TlsFiles last said.
class Keyring {
 public:
  // FAILED_PRECONDITION, with the cure, unless peers that had the same authority and revocations would accept it.
  static absl::StatusOr<Keyring> Load(const TlsFiles& files);

  // Reads the files again, and gives false if they are as they were. If it cannot use them, it says why, once, and
  // keeps what it had; but a bad certificate or key does not hold back good revocations.
  absl::StatusOr<bool> Reload();

  // For one connection, in TLS 1.3, in which each end must prove a certificate. The caller owns it.
  SSL* NewSession() const;
  // Whether a certificate would be accepted now: X509_V_OK, or an X509_V_ERR code.
  int Judge(X509& certificate) const;
  // The same for its own.
  absl::Status CheckOwn() const { return CheckOwn(*identity_.certificate); }
  // When its own certificate or its authority's runs out.
  WallTime expiry() const;

 private:
  explicit Keyring(TlsFiles files) : files_(std::move(files)) {}

  absl::Status CheckOwn(X509& certificate) const;
  absl::Status ReloadTrust();
  absl::Status ReloadIdentity();
  void RebuildContext();

  TlsFiles files_;
  std::array<absl::StatusOr<std::string>, 4> seen_;
  Owned<X509_STORE> trust_;
  WallTime authority_expiry_;
  Identity identity_;
  Owned<SSL_CTX> context_;
};

// Completes "the certificate ..." for one of OpenSSL's X509_V_ERR codes.
std::string ExplainVerdict(int64_t verdict);

}  // namespace tabletop::security
