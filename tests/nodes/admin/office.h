#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "nodes/backup/backup.h"
#include "nodes/client/admin.h"
#include "nodes/client/events.h"
#include "nodes/files/client/client.h"
#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {

// Short leases and frequent collections.
roles::Settings Brisk();

// A cluster, with what its administrator has to hand.
class Office : public Cluster {
 public:
  using Cells = std::map<std::string, std::string>;  // By "row/family".

  explicit Office(const roles::Settings& settings = Brisk());

  // Changes whose calls these are: those below, not the Cluster's own.
  void ActAs(std::string principal);
  client::Client& user() { return *user_; }
  client::Admin admin() { return client::Admin(*user_); }

  // Makes one of Admin's calls, given all its arguments but the deadline.
  template <typename Result, typename... Parameters, typename... Arguments>
  Result Do(Task<Result> (client::Admin::*call)(Parameters...), Arguments... arguments) {
    client::Admin caller(*user_);
    return Await(process(), (caller.*call)(std::move(arguments)..., Deadline()));
  }
  absl::Status Make(std::string table, client::TableSpec spec = {.families = {{.name = kFamily}}});
  absl::Status Alter(std::string table, std::vector<client::Alteration> alterations);

  absl::Status Write(std::string_view table, std::string row, std::string value, std::string family = kFamily);
  // The newest values in those rows.
  absl::StatusOr<Cells> Read(std::string_view table, const std::vector<std::string>& rows);
  // The ranges' ends, or nothing if the tablets do not tile their tables.
  std::optional<std::vector<std::string>> TabletsOf(TableId table);

  backup::Cluster ForBackup() { return {client().endpoint(), ConfigOf(""), files_}; }

  sim::Process& Master();
  // Runs until several collections have begun and ended.
  void LetCollect();
  std::set<std::string> Files(std::string prefix);
  // The SSTables that users' tablets have written, of those that are left.
  std::set<std::string> UserSstables();
  bool AnySstableHolds(std::string_view bytes);

 private:
  std::vector<std::string> NamesOf(roles::Role role) const;
  client::Config ConfigOf(std::string principal) const;

  roles::Settings settings_;
  EventLog<client::MasterElected> elections_{simulator()};
  EventLog<client::TabletServing> loads_{simulator()};
  std::optional<client::Client> user_;
  files::Client files_;
};

}  // namespace tabletop::test
