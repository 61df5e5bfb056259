#include "nodes/host/security/signer.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ctime>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"

// The OpenSSL calls that are asserted here fail only for want of memory.
namespace tabletop::security {
namespace {

constexpr Duration kAuthorityLifetime = 30 * 365 * 24h;
constexpr Duration kClockSlack = 24h;  // What is signed now is good at once on a machine whose clock is behind.
constexpr size_t kMaxNameSize = 64;
constexpr size_t kMaxHostSize = 253;

Owned<ASN1_TIME> FromNow(Duration offset) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(offset).count();
  return Owned<ASN1_TIME>(ASN1_TIME_set(nullptr, std::time(nullptr) + seconds));
}

std::string TextOf(const ASN1_STRING* value) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)), static_cast<size_t>(ASN1_STRING_length(value))};
}

bool IsIpAddress(const std::string& host) {
  if (host.find('\0') != std::string::npos) return false;
  in6_addr ignored{};
  return inet_pton(AF_INET, host.c_str(), &ignored) == 1 || inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

bool IsDnsName(std::string_view host) {
  if (host.starts_with("*.")) host.remove_prefix(2);
  const auto legal = [](char letter) {
    return absl::ascii_isalnum(letter) || std::string_view("-._").find(letter) < 3;
  };
  return !host.empty() && host.size() <= kMaxHostSize && std::ranges::all_of(host, legal);
}

absl::Status CheckSubject(const Subject& subject) {
  const std::string& name = subject.name;
  if (name.empty() || name.size() > kMaxNameSize || !std::ranges::all_of(name, absl::ascii_isprint)) {
    return absl::InvalidArgumentError(
        fmt::format("{} cannot name a certificate; use 1 to {} printable ASCII characters", Quote(name), kMaxNameSize));
  }
  for (const std::string& host : subject.hosts) {
    if (IsIpAddress(host) || IsDnsName(host)) continue;
    return absl::InvalidArgumentError(fmt::format("{} is neither a DNS name nor an IP address", Quote(host)));
  }
  return absl::OkStatus();
}

// All that an authority's certificate and a member's have in common.
Owned<X509> Draft(const std::string& name, EVP_PKEY& key, Duration lifetime) {
  Owned<X509> draft(X509_new());
  uint64_t serial = 0;
  TT_CHECK(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  TT_CHECK(ASN1_INTEGER_set_uint64(X509_get_serialNumber(draft.get()), serial | 1));
  TT_CHECK(X509_set_version(draft.get(), X509_VERSION_3));
  TT_CHECK(X509_NAME_add_entry_by_NID(X509_get_subject_name(draft.get()), NID_commonName, MBSTRING_ASC,
                                      reinterpret_cast<const unsigned char*>(name.data()), name.size(), -1, 0));
  TT_CHECK(X509_set_pubkey(draft.get(), &key));
  TT_CHECK(X509_set1_notBefore(draft.get(), FromNow(-kClockSlack).get()));
  TT_CHECK(X509_set1_notAfter(draft.get(), FromNow(lifetime).get()));
  return draft;
}

void Extend(X509& draft, X509& issuer, int kind, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, &issuer, &draft, nullptr, nullptr, 0);
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str());
  TT_CHECK(extension != nullptr && X509_add_ext(&draft, extension, -1));
  X509_EXTENSION_free(extension);
}

void Sign(X509& draft, X509& issuer, EVP_PKEY& issuer_key) {
  TT_CHECK(X509_set_issuer_name(&draft, X509_get_subject_name(&issuer)));
  Extend(draft, issuer, NID_subject_key_identifier, "hash");
  Extend(draft, issuer, NID_authority_key_identifier, "keyid:always");
  TT_CHECK(X509_sign(&draft, &issuer_key, EVP_sha256()) > 0);
}

// A list lasts as long as its authority: one that lapsed would stop the whole cluster.
void SignRevocations(Signer& signer) {
  X509_CRL* list = signer.revocations.get();
  const Owned<ASN1_INTEGER> number(ASN1_INTEGER_new());
  TT_CHECK(ASN1_INTEGER_set(number.get(), std::max(0, sk_X509_REVOKED_num(X509_CRL_get_REVOKED(list)))));
  TT_CHECK(X509_CRL_add1_ext_i2d(list, NID_crl_number, number.get(), 0, X509V3_ADD_REPLACE) == 1);
  TT_CHECK(X509_CRL_set_version(list, X509_CRL_VERSION_2));
  TT_CHECK(X509_CRL_set_issuer_name(list, X509_get_subject_name(signer.certificate.get())));
  TT_CHECK(X509_CRL_set1_lastUpdate(list, FromNow(-kClockSlack).get()));
  TT_CHECK(X509_CRL_set1_nextUpdate(list, X509_get0_notAfter(signer.certificate.get())));
  TT_CHECK(X509_CRL_sort(list));
  TT_CHECK(X509_CRL_sign(list, signer.key.get(), EVP_sha256()) > 0);
}

// "DNS:a.example,IP:10.0.0.1".
std::string AlternativeNames(const std::vector<std::string>& hosts) {
  std::string names;
  for (const std::string& host : hosts) {
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",", IsIpAddress(host) ? "IP" : "DNS", host);
  }
  return names;
}

std::vector<std::string> HostsOf(const X509& certificate) {
  auto* names = static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr));
  const absl::Cleanup free_names = [&] { GENERAL_NAMES_free(names); };
  std::vector<std::string> hosts;
  for (int index = 0; index < sk_GENERAL_NAME_num(names); ++index) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names, index);
    if (name->type == GEN_DNS) hosts.push_back(TextOf(name->d.dNSName));
    if (name->type != GEN_IPADD) continue;
    const std::string bytes = TextOf(name->d.iPAddress);
    char text[INET6_ADDRSTRLEN];
    hosts.emplace_back(
        inet_ntop(bytes.size() == sizeof(in6_addr) ? AF_INET6 : AF_INET, bytes.data(), text, sizeof text));
  }
  return hosts;
}

}  // namespace

Owned<EVP_PKEY> NewKey() {
  Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  TT_CHECK(key != nullptr);
  return key;
}

Signer Signer::Found(const std::string& cluster) {
  Signer signer{.key = NewKey(), .revocations = Owned<X509_CRL>(X509_CRL_new())};
  const std::string name = "Tabletop authority " + absl::CHexEscape(cluster);
  signer.certificate = Draft(name.substr(0, kMaxNameSize), *signer.key, kAuthorityLifetime);
  X509& own = *signer.certificate;
  Extend(own, own, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  Extend(own, own, NID_key_usage, "critical,keyCertSign,cRLSign");
  Sign(own, own, *signer.key);
  SignRevocations(signer);
  return signer;
}

absl::StatusOr<Owned<X509>> Signer::Certify(const Subject& subject, EVP_PKEY& subject_key, Duration lifetime) const {
  RETURN_IF_ERROR(CheckSubject(subject));
  const Duration left = ExpiryOf(*certificate) - std::chrono::system_clock::now();
  Owned<X509> draft = Draft(subject.name, subject_key, std::min(lifetime, left));
  Extend(*draft, *certificate, NID_basic_constraints, "critical,CA:FALSE");
  Extend(*draft, *certificate, NID_key_usage, "critical,digitalSignature");
  Extend(*draft, *certificate, NID_ext_key_usage, "serverAuth,clientAuth");
  if (!subject.hosts.empty()) Extend(*draft, *certificate, NID_subject_alt_name, AlternativeNames(subject.hosts));
  Sign(*draft, *certificate, *key);
  return draft;
}

void Signer::Revoke(X509& issued) {
  if (Describe(issued).revoked) return;
  X509_REVOKED* entry = X509_REVOKED_new();
  TT_CHECK(X509_REVOKED_set_serialNumber(entry, X509_get_serialNumber(&issued)));
  TT_CHECK(X509_REVOKED_set_revocationDate(entry, FromNow({}).get()));
  TT_CHECK(X509_CRL_add0_revoked(revocations.get(), entry));
  SignRevocations(*this);
}

bool Signer::Signed(X509& issued) const {
  const bool genuine = X509_verify(&issued, X509_get0_pubkey(certificate.get())) == 1;
  ERR_clear_error();
  return genuine;
}

IssuedCertificate Signer::Describe(X509& issued) const {
  char name[kMaxNameSize + 1] = "";
  X509_NAME_get_text_by_NID(X509_get_subject_name(&issued), NID_commonName, name, sizeof name);
  const ASN1_INTEGER* serial = X509_get0_serialNumber(&issued);
  return {.subject = {name, HostsOf(issued)},
          .serial = absl::BytesToHexString(TextOf(serial)),
          .expires = ExpiryOf(issued),
          .revoked = X509_CRL_get0_by_serial(revocations.get(), nullptr, serial) != 0};
}

}  // namespace tabletop::security
