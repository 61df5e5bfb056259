#include "nodes/host/security/keyring.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::security {

absl::StatusOr<Keyring> Keyring::Load(const TlsFiles& files) {
  Keyring keyring(files);
  RETURN_IF_ERROR(keyring.Reload().status());
  return keyring;
}

absl::StatusOr<bool> Keyring::Reload() {
  std::array now = {ReadWholeFile(files_.certificate), ReadWholeFile(files_.key), ReadWholeFile(files_.authority),
                    ReadWholeFile(files_.revocations)};
  if (std::exchange(seen_, now) == now) return false;

  absl::Status status = ReloadTrust();
  if (trust_ != nullptr) status.Update(ReloadIdentity());
  if (identity_.key != nullptr) RebuildContext();
  RETURN_IF_ERROR(status);
  return true;
}

absl::Status Keyring::ReloadTrust() {
  ASSIGN_OR_RETURN(const Owned<X509> authority, ReadCertificate(files_.authority));
  ASSIGN_OR_RETURN(const Owned<X509_CRL> revocations, ReadRevocations(files_.revocations));
  if (X509_CRL_verify(revocations.get(), X509_get0_pubkey(authority.get())) != 1) {
    ERR_clear_error();
    return absl::FailedPreconditionError(fmt::format("{} was not signed by {}; copy both again from the authority",
                                                     Quote(files_.revocations), Quote(files_.authority)));
  }
  trust_.reset(X509_STORE_new());
  TT_CHECK(X509_STORE_add_cert(trust_.get(), authority.get()));
  TT_CHECK(X509_STORE_add_crl(trust_.get(), revocations.get()));
  TT_CHECK(X509_STORE_set_flags(trust_.get(), X509_V_FLAG_CRL_CHECK));
  authority_expiry_ = ExpiryOf(*authority);
  return absl::OkStatus();
}

absl::Status Keyring::ReloadIdentity() {
  ASSIGN_OR_RETURN(Identity identity, Identity::Read(files_.certificate, files_.key));
  RETURN_IF_ERROR(CheckOwn(*identity.certificate));
  identity_ = std::move(identity);
  return absl::OkStatus();
}

void Keyring::RebuildContext() {
  context_.reset(SSL_CTX_new(TLS_method()));
  SSL_CTX* context = context_.get();
  TT_CHECK(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
  SSL_CTX_set1_cert_store(context, trust_.get());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  // A session that was resumed would skip the check of its certificate.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  TT_CHECK(SSL_CTX_set_num_tickets(context, 0));
  // A key too weak for this machine's policy is left out, and then every handshake says that there is no certificate.
  SSL_CTX_use_cert_and_key(context, identity_.certificate.get(), identity_.key.get(), nullptr, 1);
  ERR_clear_error();
}

SSL* Keyring::NewSession() const {
  SSL* session = SSL_new(context_.get());
  TT_CHECK(session != nullptr);
  return session;
}

int Keyring::Judge(X509& certificate) const {
  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new());
  TT_CHECK(X509_STORE_CTX_init(check.get(), trust_.get(), &certificate, nullptr));
  const bool good = X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return good ? X509_V_OK : std::max(X509_STORE_CTX_get_error(check.get()), X509_V_ERR_UNSPECIFIED);
}

absl::Status Keyring::CheckOwn(X509& certificate) const {
  const int verdict = Judge(certificate);
  if (verdict == X509_V_OK) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the certificate {} {}; {}", Quote(files_.certificate), ExplainVerdict(verdict),
                  verdict == X509_V_ERR_CERT_HAS_EXPIRED ? "renew it" : "have a new one issued"));
}

WallTime Keyring::expiry() const { return std::min(ExpiryOf(*identity_.certificate), authority_expiry_); }

std::string ExplainVerdict(int64_t verdict) {
  switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
      return "has expired";
    case X509_V_ERR_CERT_REVOKED:
      return "has been revoked";
    case X509_V_ERR_CERT_NOT_YET_VALID:
    case X509_V_ERR_CRL_NOT_YET_VALID:
      return "is not yet valid by this machine's clock";
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
      return "is not from this cluster's authority";
    default:
      return fmt::format("is not valid ({})", X509_verify_cert_error_string(verdict));
  }
}

}  // namespace tabletop::security
