#include <fmt/format.h>

#include "engine/console/text.h"
#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/cluster_text.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/security/authority.h"
#include "nodes/host/security/private_files.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {
namespace {

absl::StatusOr<Cluster> FillIn(deployment::ClusterText& text, Cluster cluster) {
  cluster.ChooseSeats();
  if (!text.Has("format")) text.Set("format", std::to_string(deployment::kFormat));
  text.Set("id", Quote(deployment::FormatId(deployment::NewClusterId())));
  for (const Job job : deployment::kSeatedJobs) {
    if (!text.Has(deployment::SeatsKey(job))) text.SetSeats(cluster, job);
  }
  if (!text.Has("data") && !cluster.on_loopback()) text.Set("data", Quote("/var/lib/tabletop"));
  return text.Parse();
}

absl::Status MakeCredentials(const Cluster& cluster) {
  const absl::StatusOr<security::Authority> authority =
      security::Authority::Create(cluster.authority_directory(), deployment::FormatId(cluster.id));
  if (absl::IsAlreadyExists(authority.status())) {
    return absl::AlreadyExistsError(
        fmt::format("{} holds an authority already; give each cluster a directory of its own, or remove it if its "
                    "cluster was never used",
                    cluster.authority_directory()));
  }
  RETURN_IF_ERROR(authority.status());
  RETURN_IF_ERROR(authority->Issue({std::string(deployment::kOperator)}, cluster.TlsFilesOf(deployment::kOperator)));
  for (const Machine& machine : cluster.machines) {
    RETURN_IF_ERROR(authority->Issue({machine.name, {machine.address}}, cluster.TlsFilesOf(machine.name)));
  }
  return cluster.tls ? security::WritePrivateFile(cluster.token_file(), "") : absl::OkStatus();
}

std::string NextSteps(const Cluster& cluster, const std::string& file) {
  if (cluster.on_loopback()) return fmt::format("For each machine: tabletopd node --config {} --machine NAME\n", file);
  return fmt::format(
      "Next, for each machine:\n"
      "  1. Copy the cluster's file, tokens and certificates/NAME there, under /etc/tabletop. Leave authority/ here.\n"
      "  2. If it has a seat, run there, this once: tabletopd format --config /etc/tabletop/cluster.toml\n"
      "  3. Start it: tabletopd node --config /etc/tabletop/cluster.toml\n"
      "Each client needs a token: tabletopd token add NAME --config {}\n",
      file);
}

class InitCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"--config FILE", &file_, "A file with a [[machine]] for each, giving its name, address, rack and pdu"}};
  }

 private:
  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(deployment::ClusterText text, deployment::ClusterText::Read(file_));
    ASSIGN_OR_RETURN(const Cluster plan, text.Parse());
    if (plan.id) {
      return absl::AlreadyExistsError(
          fmt::format("{} describes cluster {}, which has been created already; start it with `tabletopd node`", file_,
                      deployment::FormatId(plan.id)));
    }
    ASSIGN_OR_RETURN(const Cluster cluster, FillIn(text, plan));
    if (cluster.on_loopback()) RETURN_IF_ERROR(CheckDataDirectory(cluster));
    RETURN_IF_ERROR(MakeCredentials(cluster));
    RETURN_IF_ERROR(text.Save());
    if (cluster.on_loopback()) RETURN_IF_ERROR(FormatSeats(cluster));

    console.out << fmt::format("Created cluster {}. The lock cell sits on {}, and the file masters on {}.\n",
                               deployment::FormatId(cluster.id), Listed(cluster.lock_cell),
                               Listed(cluster.file_masters))
                << Printable(NextSteps(cluster, file_));
    if (std::ranges::count(cluster.Members(), Job::kChunkserver, &Member::job) == files::kCopies) {
      console.err << "Warning: with only three chunkservers, writes wait whenever one is down.\n";
    }
    return absl::OkStatus();
  }

  std::string file_;
};

}  // namespace

std::unique_ptr<cli::Command> NewInitCommand() { return std::make_unique<InitCommand>(); }

}  // namespace tabletop::tabletopd
