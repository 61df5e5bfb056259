#include "nodes/client/admin.h"
#include "nodes/host/tabletopd/command.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

class SnapshotCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"ACTION", &action_, "list, take, restore or delete"},
            {"NAME", &name_, "The snapshot's"},
            {"--table NAME", &table_, "The table to take it of, or the new one to restore: PROJECT.INSTANCE.TABLE"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"list", "take", "restore", "delete"}));
    const bool needs_table = action_ == "take" || action_ == "restore";
    if (action_ != "list" && (!name_ || table_.has_value() != needs_table)) {
      return absl::InvalidArgumentError("write: tabletopd snapshot " + action_ +
                                        (needs_table ? " NAME --table NAME" : " NAME"));
    }
    return Connect(
        [&](Connection& connection) { return action_ == "list" ? List(connection, console.out) : Change(connection); });
  }

  static Task<absl::Status> List(Connection& connection, std::ostream& out) {
    client::Admin admin(connection.client);
    CO_ASSIGN_OR_RETURN(const auto snapshots, co_await admin.ListSnapshots(connection.env.Now() + kLookLimit));
    std::vector<std::vector<std::string>> rows = {{"SNAPSHOT", "OF TABLE"}};
    for (const auto& [name, snapshot] : snapshots) rows.push_back({Shown(name), Shown(snapshot.table_name)});
    PrintTable(out, rows);
    co_return absl::OkStatus();
  }

  Task<absl::Status> Change(Connection& connection) const {
    CO_ASSIGN_OR_RETURN(const client::TableInfo table, co_await FindTable(connection));
    client::Client administrator(connection.endpoint, AsAdministratorOf(table, connection));
    client::Admin admin(administrator);
    const Time deadline = connection.env.Now() + 10min;
    if (action_ == "take") co_return co_await admin.TakeSnapshot(*table_, *name_, deadline);
    if (action_ == "restore") co_return co_await admin.Restore(*name_, *table_, deadline);
    co_return co_await admin.DeleteSnapshot(*name_, deadline);
  }

  // The one whose administrators may do it.
  Task<absl::StatusOr<client::TableInfo>> FindTable(Connection& connection) const {
    client::Admin admin(connection.client);
    const Time deadline = connection.env.Now() + kLookLimit;
    if (action_ == "take") co_return co_await DescribeTable(connection, *table_, deadline);
    CO_ASSIGN_OR_RETURN(const auto snapshots, co_await admin.ListSnapshots(deadline));
    if (!snapshots.contains(*name_)) co_return client::NoSuch("snapshot", *name_);
    co_return snapshots.at(*name_).table;
  }

  static constexpr Duration kLookLimit = 30s;

  std::string action_;
  std::optional<std::string> name_;
  std::optional<std::string> table_;
};

}  // namespace

std::unique_ptr<cli::Command> NewSnapshotCommand() { return std::make_unique<SnapshotCommand>(); }

}  // namespace tabletop::tabletopd
