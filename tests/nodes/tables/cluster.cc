#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {

Cluster::Cluster(const roles::Settings& settings)
    : scenario_{.cluster = {.pdus = 3, .racks_per_pdu = 1, .machines_per_rack = 2}, .settings = settings} {
  runner::Deploy(simulator_, seats_, config_, injector_);
}

std::vector<sim::Process*> Cluster::ProcessesOf(roles::Role role) const {
  std::vector<sim::Process*> found;
  for (sim::MachineIndex machine = 0; machine < simulator_.topology().machines(); ++machine) {
    if (auto* process = simulator_.FindProcess(sim::NameOf(machine, roles::NameOf(role)))) found.push_back(process);
  }
  return found;
}

absl::Status Cluster::Create(std::string_view name, std::vector<std::string> splits) {
  return Await(process_, client_.CreateTable(std::string(name), {{.name = kFamily, .max_versions = 1}},
                                             std::move(splits), Deadline()));
}

absl::StatusOr<ChangeResult> Cluster::Mutate(RowChange change, std::string_view table) {
  return Await(process_, client_.Mutate(table, std::move(change), Deadline()));
}

absl::Status Cluster::Put(std::string row, std::string value) {
  return Mutate({.row = std::move(row), .mutations = {SetCell{kFamily, "", kServerTime, std::move(value)}}}).status();
}

std::string Cluster::Get(std::string row) {
  const absl::StatusOr<Row> read = Await(process_, client_.ReadRow(kTable, std::move(row), {}, Deadline()));
  if (!read.ok()) return read.status().ToString();
  return read->cells.empty() ? "absent" : read->cells.front().value;
}

std::vector<std::string> Cluster::Keys(KeyRange range, uint64_t row_limit) {
  std::vector<std::string> keys;
  for (client::Scanner scanner(client_, std::string(kTable), std::move(range), {}, row_limit); !scanner.done();) {
    std::vector<Row> rows = Await(process_, scanner.Next(Deadline())).value();
    for (Row& row : rows) keys.push_back(std::move(row.key));
  }
  return keys;
}

}  // namespace tabletop::test
