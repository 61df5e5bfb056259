// Counts the rows of a table in a real cluster: `seats-sold CLUSTER.TOML TABLE`.
#include <iostream>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/tool.h"

namespace tabletop {
namespace {

Task<absl::Status> Count(client::Client& client, std::string table) {
  size_t sold = 0;
  for (client::Scanner scanner(client, {.table = std::move(table)}); !scanner.done();) {
    CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(client.env().Now() + 30s));
    sold += rows.size();
  }
  std::cout << sold << " seats sold\n";
  co_return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& words) {
  if (words.size() != 2) return absl::InvalidArgumentError("usage: seats-sold CLUSTER.TOML TABLE");
  ASSIGN_OR_RETURN(const deployment::Cluster cluster, deployment::LoadCluster(words[0]));
  return deployment::RunAsClient(cluster, [&](deployment::Connection& to) { return Count(to.client, words[1]); });
}

}  // namespace
}  // namespace tabletop

int main(int argc, char** argv) {
  const absl::Status status = tabletop::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
