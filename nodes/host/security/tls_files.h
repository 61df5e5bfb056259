#pragma once

#include <string>

namespace tabletop::security {

// The paths of all that one machine, gateway or tool needs for TLS. Each is PEM.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;    // The authority's certificate. It is no secret: clients check a gateway against it.
  std::string revocations;  // The authority's list of revoked certificates.

  // The usual names.
  static TlsFiles In(const std::string& directory) {
    return {directory + "/node.crt", directory + "/node.key", directory + "/ca.crt", directory + "/ca.crl"};
  }
};

}  // namespace tabletop::security
