#include "nodes/host/security/authority.h"

#include <absl/strings/match.h>
#include <fmt/core.h>
#include <openssl/x509.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "engine/runtime/describe.h"
#include "nodes/host/security/private_files.h"
#include "nodes/host/security/signer.h"

namespace tabletop::security {
namespace {

struct Layout {
  std::string directory;
  std::string key = directory + "/ca.key";
  std::string certificate = directory + "/ca.crt";
  std::string revocations = directory + "/ca.crl";
  std::string issued = directory + "/issued";
  std::string lock = directory + "/ca.lock";
};

absl::Status WriteMakingDirectory(const std::string& path, std::string_view contents) {
  const std::string directory = std::filesystem::path(path).parent_path();
  if (!directory.empty()) RETURN_IF_ERROR(MakePrivateDirectory(directory));
  return WritePrivateFile(path, contents);
}

// An authority's directory, locked and read.
struct Sitting {
  Layout layout;
  Descriptor lock;
  Signer signer;

  static absl::StatusOr<Sitting> Begin(const std::string& directory) {
    Layout layout{directory};
    ASSIGN_OR_RETURN(Descriptor lock, LockFile(layout.lock));
    ASSIGN_OR_RETURN(Identity own, Identity::Read(layout.certificate, layout.key));
    Signer signer{std::move(own.key), std::move(own.certificate)};
    ASSIGN_OR_RETURN(signer.revocations, ReadRevocations(layout.revocations));
    return Sitting{std::move(layout), std::move(lock), std::move(signer)};
  }

  // The copy is kept before the certificate is handed out, so that every one in use can be revoked.
  absl::StatusOr<std::string> Certify(const Subject& subject, EVP_PKEY& key, Duration lifetime) const {
    ASSIGN_OR_RETURN(const Owned<X509> certificate, signer.Certify(subject, key, lifetime));
    std::string text = ToPem(*certificate);
    const std::string copy = fmt::format("{}/{}.crt", layout.issued, signer.Describe(*certificate).serial);
    RETURN_IF_ERROR(WriteMakingDirectory(copy, text));
    return text;
  }

  absl::Status Publish(const TlsFiles& files) const {
    RETURN_IF_ERROR(WriteMakingDirectory(files.authority, ToPem(*signer.certificate)));
    return WriteMakingDirectory(files.revocations, ToPem(*signer.revocations));
  }

  absl::StatusOr<std::vector<Owned<X509>>> ReadIssued() const {
    std::vector<Owned<X509>> issued;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(layout.issued, error), end; entry != end; entry.increment(error)) {
      if (entry->path().extension() != ".crt") continue;
      ASSIGN_OR_RETURN(issued.emplace_back(), ReadCertificate(entry->path()));
    }
    if (error) return FileError("list", layout.issued, error.value());
    return issued;
  }
};

std::vector<IssuedCertificate> Sorted(std::vector<IssuedCertificate> list) {
  std::ranges::sort(list, {},
                    [](const IssuedCertificate& one) { return std::tie(one.subject.name, one.expires, one.serial); });
  return list;
}

}  // namespace

absl::StatusOr<Authority> Authority::Create(const std::string& directory, const std::string& cluster) {
  const Layout layout{directory};
  RETURN_IF_ERROR(MakePrivateDirectory(layout.issued));
  ASSIGN_OR_RETURN(const Descriptor lock, LockFile(layout.lock));
  if (!absl::IsNotFound(ReadWholeFile(layout.certificate).status())) {
    return absl::AlreadyExistsError(fmt::format("{} already holds a certificate authority", Quote(directory)));
  }
  // The certificate comes last, so that an attempt that was cut short can be made again.
  const Signer signer = Signer::Found(cluster);
  RETURN_IF_ERROR(WritePrivateFile(layout.key, ToPem(*signer.key)));
  RETURN_IF_ERROR(WritePrivateFile(layout.revocations, ToPem(*signer.revocations)));
  RETURN_IF_ERROR(WritePrivateFile(layout.certificate, ToPem(*signer.certificate)));
  return Authority(directory);
}

absl::StatusOr<Authority> Authority::Open(const std::string& directory) {
  if (absl::IsNotFound(ReadWholeFile(Layout{directory}.key).status())) {
    return absl::NotFoundError(fmt::format(
        "{} holds no certificate authority; do this on the machine where the cluster was made", Quote(directory)));
  }
  RETURN_IF_ERROR(Sitting::Begin(directory).status());
  return Authority(directory);
}

absl::Status Authority::Issue(const Subject& subject, const TlsFiles& files, Duration lifetime) const {
  ASSIGN_OR_RETURN(const Sitting sitting, Sitting::Begin(directory_));
  const Owned<EVP_PKEY> key = NewKey();
  ASSIGN_OR_RETURN(const std::string certificate, sitting.Certify(subject, *key, lifetime));
  RETURN_IF_ERROR(sitting.Publish(files));
  RETURN_IF_ERROR(WriteMakingDirectory(files.key, ToPem(*key)));
  return WriteMakingDirectory(files.certificate, certificate);
}

absl::Status Authority::Renew(const TlsFiles& files, Duration lifetime) const {
  ASSIGN_OR_RETURN(const Sitting sitting, Sitting::Begin(directory_));
  ASSIGN_OR_RETURN(const Owned<X509> old, ReadCertificate(files.certificate));
  const auto refuse = [&](std::string_view why) {
    return absl::FailedPreconditionError(fmt::format("{} {}; issue a new one", Quote(files.certificate), why));
  };
  if (!sitting.signer.Signed(*old)) return refuse("is another authority's certificate");
  const IssuedCertificate facts = sitting.signer.Describe(*old);
  if (facts.revoked) return refuse("has been revoked");

  ASSIGN_OR_RETURN(const std::string renewed, sitting.Certify(facts.subject, *X509_get0_pubkey(old.get()), lifetime));
  RETURN_IF_ERROR(sitting.Publish(files));
  return WritePrivateFile(files.certificate, renewed);
}

absl::StatusOr<std::vector<IssuedCertificate>> Authority::Revoke(const std::string& name_or_serial) const {
  ASSIGN_OR_RETURN(Sitting sitting, Sitting::Begin(directory_));
  ASSIGN_OR_RETURN(const std::vector<Owned<X509>> issued, sitting.ReadIssued());
  Signer& signer = sitting.signer;
  const auto numbered = std::ranges::find_if(issued, [&](const Owned<X509>& certificate) {
    return absl::EqualsIgnoreCase(signer.Describe(*certificate).serial, name_or_serial);
  });
  const auto is_meant = [&](X509& certificate) {
    if (numbered == issued.end()) return signer.Describe(certificate).subject.name == name_or_serial;
    return EVP_PKEY_eq(X509_get0_pubkey(&certificate), X509_get0_pubkey(numbered->get())) == 1;
  };

  std::vector<IssuedCertificate> revoked;
  for (const Owned<X509>& certificate : issued) {
    if (!is_meant(*certificate)) continue;
    signer.Revoke(*certificate);
    revoked.push_back(signer.Describe(*certificate));
  }
  if (revoked.empty()) {
    return absl::NotFoundError(fmt::format("no certificate has the name or serial {}", Quote(name_or_serial)));
  }
  RETURN_IF_ERROR(WritePrivateFile(sitting.layout.revocations, ToPem(*signer.revocations)));
  return Sorted(std::move(revoked));
}

absl::Status Authority::Publish(const TlsFiles& files) const {
  ASSIGN_OR_RETURN(const Sitting sitting, Sitting::Begin(directory_));
  return sitting.Publish(files);
}

absl::StatusOr<std::vector<IssuedCertificate>> Authority::List() const {
  ASSIGN_OR_RETURN(const Sitting sitting, Sitting::Begin(directory_));
  ASSIGN_OR_RETURN(const std::vector<Owned<X509>> issued, sitting.ReadIssued());
  std::vector<IssuedCertificate> list;
  list.reserve(issued.size());
  for (const Owned<X509>& certificate : issued) list.push_back(sitting.signer.Describe(*certificate));
  return Sorted(std::move(list));
}

}  // namespace tabletop::security
