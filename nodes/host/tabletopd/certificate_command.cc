#include <fmt/format.h>

#include "engine/console/text.h"
#include "nodes/host/tabletopd/credentials.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

void PrintCertificates(std::ostream& out, const std::vector<security::IssuedCertificate>& certificates) {
  std::vector<std::vector<std::string>> rows = {{"NAME", "SERIAL", "EXPIRES", "HOSTS"}};
  for (const security::IssuedCertificate& certificate : certificates) {
    rows.push_back({Shown(certificate.subject.name), certificate.serial,
                    certificate.revoked ? "revoked" : Dated(certificate.expires),
                    Printable(fmt::to_string(fmt::join(certificate.subject.hosts, " ")))});
  }
  PrintTable(out, rows);
}

class CertificateCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"ACTION", &action_, "list; issue, with a new key; renew, with the same key; or revoke"},
            {"NAME", &name_, "A machine, or operator. `renew` without one renews all; `revoke` also takes a serial"},
            {"--host NAME", &hosts_, "With issue: one more name or address by which clients reach its gateway"},
            {"--lifetime DURATION", &lifetime_text_, "With issue and renew: 365d by default"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"list", "issue", "renew", "revoke"}));
    RETURN_IF_ERROR(ReadOption({"--lifetime", Bounded{&lifetime_, 1s, 3650 * 24h}}, lifetime_text_));
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    ASSIGN_OR_RETURN(const security::Authority authority, OpenAuthority(cluster));
    if (action_ == "list") {
      ASSIGN_OR_RETURN(const auto certificates, authority.List());
      PrintCertificates(console.out, certificates);
      return absl::OkStatus();
    }
    if (action_ == "renew") {
      RETURN_IF_ERROR(Renew(cluster, authority, console));
    } else if (!name_) {
      return absl::InvalidArgumentError(fmt::format("say whose: tabletopd certificate {} NAME", action_));
    } else if (action_ == "issue") {
      RETURN_IF_ERROR(Issue(cluster, authority, console));
    } else {
      ASSIGN_OR_RETURN(const auto revoked, RevokeCertificates(cluster, *name_));
      PrintCertificates(console.out, revoked);
    }
    RemindToCopy(cluster, "each machine's certificates/NAME to it", console);
    return absl::OkStatus();
  }

  absl::StatusOr<security::Subject> SubjectOf(const Cluster& cluster) const {
    if (name_ == deployment::kOperator) return security::Subject{*name_};
    ASSIGN_OR_RETURN(const Machine* machine, cluster.Find(*name_));
    security::Subject subject{machine->name, hosts_};
    subject.hosts.insert(subject.hosts.begin(), machine->address);
    return subject;
  }

  absl::Status Issue(const Cluster& cluster, const security::Authority& authority, const Console& console) const {
    ASSIGN_OR_RETURN(const security::Subject subject, SubjectOf(cluster));
    RETURN_IF_ERROR(authority.Issue(subject, cluster.TlsFilesOf(subject.name), lifetime_));
    console.out << "Issued a certificate to " << subject.name << ".\n";
    return absl::OkStatus();
  }

  // One that cannot be renewed holds up no other.
  absl::Status Renew(const Cluster& cluster, const security::Authority& authority, const Console& console) const {
    std::vector<std::string> holders = {std::string(deployment::kOperator)};
    for (const Machine& machine : cluster.machines) holders.push_back(machine.name);
    if (name_) {
      RETURN_IF_ERROR(SubjectOf(cluster).status());
      holders = {*name_};
    }
    absl::Status outcome;
    for (const std::string& holder : holders) {
      const absl::Status status = authority.Renew(cluster.TlsFilesOf(holder), lifetime_);
      if (status.ok()) console.out << "Renewed the certificate of " << holder << ".\n";
      outcome.Update(status);
    }
    return outcome;
  }

  std::string action_;
  std::optional<std::string> name_;
  std::vector<std::string> hosts_;
  std::optional<std::string> lifetime_text_;
  Duration lifetime_ = security::kCertificateLifetime;
};

}  // namespace

std::unique_ptr<cli::Command> NewCertificateCommand() { return std::make_unique<CertificateCommand>(); }

}  // namespace tabletop::tabletopd
