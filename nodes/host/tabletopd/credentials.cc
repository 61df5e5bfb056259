#include "nodes/host/tabletopd/credentials.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace tabletop::tabletopd {

bool NeedsTokens(const Cluster& cluster) {
  std::error_code doubt;
  return cluster.tls || std::filesystem::exists(cluster.token_file(), doubt) || doubt;
}

bool HasAuthority(const Cluster& cluster) {
  std::error_code ignored;
  return std::filesystem::exists(cluster.authority_directory(), ignored);
}

absl::StatusOr<security::Authority> OpenAuthority(const Cluster& cluster) {
  if (HasAuthority(cluster)) return security::Authority::Open(cluster.authority_directory());
  return absl::FailedPreconditionError(fmt::format(
      "there is no authority in {}; run this where `tabletopd init` was run (a cluster of `up` has no certificates)",
      cluster.authority_directory()));
}

absl::StatusOr<std::vector<security::IssuedCertificate>> RevokeCertificates(const Cluster& cluster,
                                                                            const std::string& name_or_serial) {
  ASSIGN_OR_RETURN(const security::Authority authority, OpenAuthority(cluster));
  ASSIGN_OR_RETURN(std::vector<security::IssuedCertificate> revoked, authority.Revoke(name_or_serial));
  for (const std::string& holder : CertificateHolders(cluster)) {
    RETURN_IF_ERROR(authority.Publish(cluster.TlsFilesOf(holder)));
  }
  return revoked;
}

std::vector<std::string> CertificateHolders(const Cluster& cluster) {
  std::vector<std::string> holders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(cluster.certificates_directory(), ignored)) {
    if (entry.is_directory(ignored)) holders.push_back(entry.path().filename());
  }
  std::ranges::sort(holders);
  return holders;
}

void RemindToCopy(const Cluster& cluster, std::string_view files, const Console& console) {
  if (!cluster.on_loopback()) console.err << fmt::format("Now copy {}. Nothing needs a restart.\n", files);
}

}  // namespace tabletop::tabletopd
