#pragma once

#include <filesystem>

#include "nodes/host/security/authority.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// False if there is any doubt.
bool IsAbsent(const std::filesystem::path& path);

// A cluster with TLS always does. Any other does once it has a token file.
bool NeedsTokens(const Cluster& cluster);

// Whether the cluster's authority is on this host.
bool HasAuthority(const Cluster& cluster);
// The error says where to find it.
absl::StatusOr<security::Authority> OpenAuthority(const Cluster& cluster);

// Revokes as Authority::Revoke does, and brings up to date the list beside each certificate that is on this host.
absl::StatusOr<std::vector<security::IssuedCertificate>> RevokeCertificates(const Cluster& cluster,
                                                                            const std::string& name_or_serial);

// Those who have a directory in certificates/.
absl::StatusOr<std::vector<std::string>> CertificateHolders(const Cluster& cluster);

// Tells the operator to copy `files` to the machines, unless they are all on this host.
void RemindToCopy(const Cluster& cluster, std::string_view files, const Console& console);

}  // namespace tabletop::tabletopd
