#include "nodes/host/tabletopd/audit.h"

#include <fmt/format.h>

#include "engine/console/text.h"
#include "nodes/client/admin.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/operator.h"
#include "nodes/host/names.h"
#include "nodes/host/tabletopd/display.h"
#include "nodes/host/tabletopd/survey.h"
#include "nodes/master/manifests.h"

namespace tabletop::tabletopd {
namespace {

constexpr size_t kFilesAtOnce = 4;
constexpr Duration kAuditPatience = 15s;

class Auditor {
 public:
  explicit Auditor(Connection& connection) : connection_(connection), service_(connection.files) {}

  Task<absl::StatusOr<Audit>> Run() {
    CO_ASSIGN_OR_RETURN(const std::vector<files::FileInfo> listing, co_await connection_.files.List(""));
    Scope checking(connection_.env);
    for (const files::FileInfo& file : listing) {
      checking.Spawn(CheckFile(file.path));
      co_await checking.Join(kFilesAtOnce - 1);
    }
    co_await checking.Join();
    if (const absl::Status status = co_await CheckNeeds(); !status.ok()) {
      audit_.problems.push_back(fmt::format("cannot read the tablets and snapshots: {}", MessageOf(status)));
    }
    std::ranges::sort(audit_.problems);
    co_return std::move(audit_);
  }

 private:
  using Needs = std::map<std::string, std::string>;  // For each file, one that needs it.

  // A replica may be moved or removed while it is looked at, so only what is seen twice counts.
  Task<> CheckFile(std::string path) {
    ++audit_.files;
    std::map<files::ChunkId, std::string> faults;
    for (const bool again : {false, true}) {
      const absl::StatusOr<files::FileHealth> health = co_await service_.Inspect(path);
      if (absl::IsNotFound(health.status())) co_return;
      if (!health.ok())
        co_return audit_.problems.push_back(fmt::format("{}: {}", Shown(path), MessageOf(health.status())));
      for (const files::ChunkHealth& chunk : health->chunks) {
        if (again && !faults.contains(chunk.chunk)) continue;
        std::string fault = co_await FindFault(chunk);
        if (!fault.empty())
          faults[chunk.chunk] = std::move(fault);
        else if (!damaged_.contains(chunk.chunk))
          faults.erase(chunk.chunk);
      }
      if (faults.empty()) co_return;
    }
    for (const auto& [chunk, fault] : faults) {
      audit_.problems.push_back(fmt::format("{}: chunk {} {}", Shown(path), chunk.value, fault));
    }
  }

  // Empty if it has none.
  Task<std::string> FindFault(const files::ChunkHealth& chunk) {
    if (chunk.open) co_return "";  // It has no length to be held to yet.
    size_t intact = 0;
    std::vector<std::string> damaged_on;
    for (const files::Holder& holder : chunk.holders) {
      const Address address = holder.server.address;
      if (holder.fitness == files::Fitness::kAway || silent_.contains(address)) continue;
      const auto report = co_await connection_.endpoint.Call(address, files::CheckChunk{holder.server.run, chunk.chunk},
                                                             kAuditPatience);
      if (absl::IsDeadlineExceeded(report.status())) silent_.insert(address);
      if (!report.ok()) continue;
      ++audit_.replicas;
      audit_.bytes += report->length();
      if (report->contents && report->contents->Covers(chunk.contents)) {
        ++intact;
      } else if (report->corrupt() && report->durable >= chunk.contents.length) {
        damaged_on.push_back(MachineAt(connection_.cluster, holder.server));
        damaged_.insert(chunk.chunk);
      }
    }
    if (intact >= chunk.wanted && damaged_on.empty()) co_return "";
    co_return fmt::format("has {} of {} replicas intact{}{}", intact, chunk.wanted,
                          damaged_on.empty() ? "" : "; it is damaged on ", Listed(damaged_on));
  }

  // A file is missing only if it was needed both before and after a listing that lacks it.
  Task<absl::Status> CheckNeeds() {
    CO_ASSIGN_OR_RETURN(Needs missing, co_await ReadNeeds());
    CO_ASSIGN_OR_RETURN(const std::vector<files::FileInfo> listing, co_await connection_.files.List(""));
    for (const files::FileInfo& file : listing) missing.erase(file.path);
    if (missing.empty()) co_return absl::OkStatus();
    CO_ASSIGN_OR_RETURN(const Needs still_needed, co_await ReadNeeds());
    for (const auto& [path, user] : still_needed) {
      if (missing.contains(path)) audit_.problems.push_back(fmt::format("{} is missing, for {}", Shown(path), user));
    }
    co_return absl::OkStatus();
  }

  Task<absl::StatusOr<Needs>> ReadNeeds() {
    Needs needs;
    std::vector<client::Descriptor> tablets;
    CO_RETURN_IF_ERROR(co_await ReadTablets(connection_, tablets));
    for (const client::Descriptor& tablet : tablets) {
      for (const client::SstableRef& sstable : tablet.OwnSstables()) needs[sstable.path] = tablet.Name();
      if (tablet.trouble.empty()) continue;
      const std::string problem = fmt::format("{} cannot be opened: {}", tablet.Name(), tablet.trouble);
      if (std::ranges::count(audit_.problems, problem) == 0) audit_.problems.push_back(problem);
    }
    CO_ASSIGN_OR_RETURN(
        const auto snapshots,
        co_await client::Admin(connection_.client).ListSnapshots(connection_.env.Now() + kAuditPatience));
    for (const auto& [name, snapshot] : snapshots) {
      absl::StatusOr<client::Manifest> manifest = co_await master::ReadManifest(connection_.files, snapshot.manifest);
      if (absl::IsNotFound(manifest.status())) manifest = client::Manifest{};
      CO_RETURN_IF_ERROR(manifest.status());
      for (const std::string& path : master::FilesOf(snapshot.manifest, *manifest))
        needs[path] = "snapshot " + Quote(name);
    }
    audit_.tablets = std::ssize(tablets);
    audit_.snapshots = std::ssize(snapshots);
    co_return needs;
  }

  Connection& connection_;
  files::Operator service_;
  Audit audit_;
  std::set<Address> silent_;          // Chunkservers that are not waited for again.
  std::set<files::ChunkId> damaged_;  // Damage is reported even if it has been repaired by the second look.
};

}  // namespace

Task<absl::StatusOr<Audit>> Audit::Take(Connection& connection) {
  Auditor auditor(connection);
  co_return co_await auditor.Run();
}

std::string MachineAt(const Cluster& cluster, const files::Server& server) {
  const auto found = std::ranges::find(cluster.machines, server.location, &Machine::location);
  return found == cluster.machines.end() ? host::FormatAddress(server.address) : found->name;
}

}  // namespace tabletop::tabletopd
