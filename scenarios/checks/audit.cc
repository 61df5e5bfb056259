#include "scenarios/checks/audit.h"

#include <fmt/core.h>

#include "nodes/client/client.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/client.h"

namespace tabletop::checks {
namespace {

// Not by client::Catalog, which judges what it reads.
Task<absl::Status> ReadDescriptors(Audit& audit) {
  CO_ASSIGN_OR_RETURN(const lock::Node root, co_await audit.client.cell().Read(client::kRootFile));
  CO_ASSIGN_OR_RETURN(audit.tablets.emplace_back(), client::DecodeDescriptor(root.contents));
  for (const std::string_view index : {client::kRootName, client::kMetadataName}) {
    for (client::Scanner scanner(audit.client, {.table = std::string(index)}); !scanner.done();) {
      CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(audit.Deadline()));
      for (const Row& row : rows) {
        if (client::IsRetired(row)) continue;
        CO_ASSIGN_OR_RETURN(audit.tablets.emplace_back(), client::DecodeDescriptor(row));
      }
    }
  }
  co_return absl::OkStatus();
}

Task<absl::Status> ReadSnapshots(Audit& audit, files::Client& files) {
  for (const client::Entry<client::SnapshotInfo>& entry : audit.directory.snapshots) {
    if (!entry.value || !entry.value->settled()) continue;
    const std::string& path = entry.value->manifest;
    std::set<std::string>& needed = audit.snapshot_files[entry.name] = {path};
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await files.Open(path));
    CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file->Read(0, file->size()));
    CO_ASSIGN_OR_RETURN(const auto manifest,
                        client::DecodeRecord<client::Manifest>(bytes, client::Manifest::kFormat, path));
    for (const client::Descriptor& tablet : manifest.tablets) {
      for (const client::SstableRef& sstable : tablet.sstables) needed.insert(sstable.path);
    }
  }
  co_return absl::OkStatus();
}

Task<absl::Status> ReadAll(Audit& audit, files::Client& files) {
  CO_RETURN_IF_ERROR(co_await ReadDescriptors(audit));
  CO_ASSIGN_OR_RETURN(audit.directory, co_await client::ReadDirectory(audit.client.cell()));
  co_return co_await ReadSnapshots(audit, files);
}

}  // namespace

Task<Audit> Audit::Take(client::Client& client, files::Client& files) {
  Audit audit{client};
  audit.status = co_await ReadAll(audit, files);
  co_return audit;
}

Time Audit::Deadline() const { return client.env().Now() + 5s + 4 * client.settings().request_timeout; }

std::string Audit::Undecided() const {
  return fmt::format("{}, as some descriptors or snapshots cannot be read: {}", kUndecided, MessageOf(status));
}

}  // namespace tabletop::checks
