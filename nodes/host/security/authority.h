#pragma once

#include <string>
#include <vector>

#include "engine/runtime/units.h"
#include "nodes/host/security/tls_files.h"

namespace tabletop::security {

inline constexpr Duration kCertificateLifetime = 365 * 24h;

// Whom a certificate is for.
struct Subject {
  std::string name;                // A machine's or a tool's: 1 to 64 printable ASCII characters.
  std::vector<std::string> hosts;  // The DNS names and IP addresses by which clients reach its gateway, if any.
};

struct IssuedCertificate {
  Subject subject;
  std::string serial;  // In hexadecimal.
  WallTime expires;
  bool revoked = false;
};

// A cluster's own certificate authority: a directory that holds its key, a copy of each certificate that it has issued,
// and its list of revocations. Whoever holds a certificate from it is a full member of the cluster. Several processes
// may use one at once.
class Authority {
 public:
  // Makes `directory` if need be. ALREADY_EXISTS if it holds an authority. `cluster` is a name for people to read.
  static absl::StatusOr<Authority> Create(const std::string& directory, const std::string& cluster);
  static absl::StatusOr<Authority> Open(const std::string& directory);

  // Writes all four files, with a new key, and makes their directories. The certificate serves both to call and to
  // answer. Any that the subject had before stay good until they expire or are revoked.
  absl::Status Issue(const Subject& subject, const TlsFiles& files, Duration lifetime = kCertificateLifetime) const;
  // Replaces the certificate in `files`, expired or not, with a new one for the same subject and key, and brings their
  // revocations up to date. FAILED_PRECONDITION if it is revoked or another authority's.
  absl::Status Renew(const TlsFiles& files, Duration lifetime = kCertificateLifetime) const;

  // Revokes every certificate issued so far to that name, or with the same key as the one of that serial, and gives
  // them. NOT_FOUND if there is none. A process learns of it once its own copy of the list is replaced: see Publish.
  absl::StatusOr<std::vector<IssuedCertificate>> Revoke(const std::string& name_or_serial) const;
  // Brings `files.authority` and `files.revocations` up to date.
  absl::Status Publish(const TlsFiles& files) const;

  // By name, then by expiry.
  absl::StatusOr<std::vector<IssuedCertificate>> List() const;

 private:
  explicit Authority(std::string directory) : directory_(std::move(directory)) {}

  std::string directory_;
};

}  // namespace tabletop::security
