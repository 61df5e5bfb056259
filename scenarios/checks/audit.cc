#include "scenarios/checks/audit.h"

#include <fmt/core.h>

#include "nodes/client/client.h"
#include "nodes/client/paths.h"

namespace tabletop::checks {
namespace {

// Not by client::Catalog, which judges what it reads.
Task<absl::Status> ReadDescriptors(Audit& audit) {
  CO_ASSIGN_OR_RETURN(const lock::Node root, co_await audit.client.cell().Read(client::kRootFile));
  CO_ASSIGN_OR_RETURN(audit.tablets.emplace_back(), client::DecodeDescriptor(root.contents));
  for (const std::string_view index : {client::kRootName, client::kMetadataName}) {
    for (client::Scanner scanner(audit.client, std::string(index), {}); !scanner.done();) {
      CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(audit.Deadline()));
      for (const Row& row : rows) {
        if (client::IsRetired(row)) continue;
        CO_ASSIGN_OR_RETURN(audit.tablets.emplace_back(), client::DecodeDescriptor(row));
      }
    }
  }
  co_return absl::OkStatus();
}

}  // namespace

Task<Audit> Audit::Take(client::Client& client) {
  Audit audit{client};
  audit.status = co_await ReadDescriptors(audit);
  co_return audit;
}

Time Audit::Deadline() const { return client.env().Now() + 5s + 4 * client.settings().request_timeout; }

std::string Audit::Undecided() const {
  return fmt::format("{}, as some tablets' descriptors cannot be read: {}", kUndecided, MessageOf(status));
}

}  // namespace tabletop::checks
