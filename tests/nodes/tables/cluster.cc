#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {

absl::StatusOr<Row> User::Read(std::string_view table, std::string row, ReadOptions options) {
  return Await(process, client.ReadRow(table, std::move(row), std::move(options), Deadline()));
}

absl::Status User::Write(std::string_view table, RowChange change) {
  return Await(process, client.Mutate(table, std::move(change), Deadline())).status();
}

absl::StatusOr<std::vector<Row>> User::Scan(client::Query query) {
  std::vector<Row> found;
  for (client::Scanner scanner(client, std::move(query)); !scanner.done();) {
    ASSIGN_OR_RETURN(std::vector<Row> rows, Await(process, scanner.Next(Deadline())));
    std::ranges::move(rows, std::back_inserter(found));
  }
  return found;
}

Cluster::Cluster(const roles::Settings& settings, const sim::Hardware& hardware)
    : scenario_{.cluster = {.pdus = 3, .racks_per_pdu = 1, .machines_per_rack = 2, .hardware = hardware},
                .settings = settings} {
  users_.emplace_back(simulator_, "client", config_.id, config_.ForClient());
  runner::Deploy(simulator_, seats_, config_, injector_);
}

User& Cluster::AddUser(std::string principal) {
  client::Config config = config_.ForClient();
  config.principal = std::move(principal);
  return users_.emplace_back(simulator_, "client-" + std::to_string(users_.size()), config_.id, config);
}

std::vector<sim::Process*> Cluster::ProcessesOf(roles::Role role) const {
  std::vector<sim::Process*> found;
  for (sim::MachineIndex machine = 0; machine < simulator_.topology().machines(); ++machine) {
    if (auto* process = simulator_.FindProcess(sim::NameOf(machine, roles::NameOf(role)))) found.push_back(process);
  }
  return found;
}

absl::Status Cluster::Create(std::string_view name, std::vector<std::string> splits) {
  client::TableSpec spec{.families = {{.name = kFamily, .rule = Rule::MaxVersions(1)}}, .splits = std::move(splits)};
  return Await(process(), client::Admin(client()).CreateTable(std::string(name), std::move(spec), Deadline()));
}

absl::Status Cluster::CreateAs(client::TableSpec spec) {
  return Await(process(), client::Admin(client()).CreateTable(std::string(kTable), std::move(spec), Deadline()));
}

absl::Status Cluster::Alter(std::vector<client::Alteration> alterations) {
  return Await(process(), client::Admin(client()).AlterTable(std::string(kTable), std::move(alterations), Deadline()));
}

absl::Status Cluster::Drop() {
  return Await(process(), client::Admin(client()).DropTable(std::string(kTable), Deadline()));
}

absl::Status Cluster::Compact() {
  return Await(process(), client::Admin(client()).Compact(std::string(kTable), Deadline()));
}

absl::StatusOr<ChangeResult> Cluster::Mutate(RowChange change, std::string_view table) {
  return Await(process(), client().Mutate(table, std::move(change), Deadline()));
}

absl::Status Cluster::Put(std::string row, std::string value) {
  return Mutate({.row = std::move(row), .mutations = {SetCell{kFamily, "", kServerTime, std::move(value)}}}).status();
}

std::string Cluster::Get(std::string row) {
  const absl::StatusOr<Row> read = Await(process(), client().ReadRow(kTable, std::move(row), {}, Deadline()));
  if (!read.ok()) return read.status().ToString();
  return read->cells.empty() ? "absent" : read->cells.front().value;
}

std::vector<std::string> Cluster::Keys(KeyRange range, uint64_t row_limit) {
  std::vector<std::string> keys;
  for (client::Scanner scanner(client(), std::string(kTable), std::move(range), {}, row_limit); !scanner.done();) {
    std::vector<Row> rows = Await(process(), scanner.Next(Deadline())).value();
    for (Row& row : rows) keys.push_back(std::move(row.key));
  }
  return keys;
}

}  // namespace tabletop::test
