#include "nodes/gateway/credentials.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace tabletop::gateway {
namespace {

constexpr unsigned kReloadSeconds = 1;

// gRPC would open the port with any files, and then fail every handshake.
absl::Status CheckUsable(const TlsFiles& files) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> trial(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const bool usable = SSL_CTX_use_certificate_chain_file(trial.get(), files.certificate.c_str()) == 1 &&
                      SSL_CTX_use_PrivateKey_file(trial.get(), files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
                      SSL_CTX_check_private_key(trial.get()) == 1;
  ERR_clear_error();
  if (usable) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "{} and {} are not a readable PEM certificate and its key; issue them again", files.certificate, files.key));
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const std::optional<TlsFiles>& files) {
  if (!files) return grpc::InsecureServerCredentials();
  RETURN_IF_ERROR(CheckUsable(*files));
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(files->key, files->certificate,
                                                                           kReloadSeconds));
  options.watch_identity_key_cert_pairs();
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace tabletop::gateway
