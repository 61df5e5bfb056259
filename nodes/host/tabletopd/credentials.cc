#include "nodes/host/tabletopd/credentials.h"

#include <fmt/core.h>

#include <algorithm>

namespace tabletop::tabletopd {

bool IsAbsent(const std::filesystem::path& path) {
  std::error_code doubt;
  return !std::filesystem::exists(path, doubt) && !doubt;
}

bool NeedsTokens(const Cluster& cluster) { return cluster.tls || !IsAbsent(cluster.token_file()); }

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
  ASSIGN_OR_RETURN(const std::vector<std::string> holders, CertificateHolders(cluster));
  for (const std::string& holder : holders) RETURN_IF_ERROR(authority.Publish(cluster.TlsFilesOf(holder)));
  return revoked;
}

absl::StatusOr<std::vector<std::string>> CertificateHolders(const Cluster& cluster) try {
  std::vector<std::string> holders;
  for (const auto& entry : std::filesystem::directory_iterator(cluster.certificates_directory())) {
    if (entry.is_directory()) holders.push_back(entry.path().filename());
  }
  std::ranges::sort(holders);
  return holders;
} catch (const std::filesystem::filesystem_error& error) {
  return absl::UnavailableError(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
}

void RemindToCopy(const Cluster& cluster, std::string_view files, const Console& console) {
  if (!cluster.on_loopback()) console.err << fmt::format("Now copy {}. Nothing needs a restart.\n", files);
}

}  // namespace tabletop::tabletopd
