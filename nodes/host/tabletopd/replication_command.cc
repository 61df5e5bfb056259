#include <fmt/core.h>

#include "nodes/client/admin.h"
#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/local_cluster.h"
#include "nodes/host/tabletopd/command.h"
#include "nodes/host/tabletopd/crossing.h"
#include "nodes/host/tabletopd/display.h"
#include "nodes/replication/progress.h"

namespace tabletop::tabletopd {
namespace {

constexpr Duration kReplicationCallLimit = 1min;

client::TableSpec SpecLike(const client::TableInfo& table) {
  client::TableSpec spec{.families = table.schema.families,
                         .groups = table.schema.groups,
                         .administrators = table.administrators,
                         .deletion_protected = table.deletion_protected,
                         .notes = table.notes};
  for (const auto& [family, access] : table.access) spec.access[table.schema.Find(family)->name] = access;
  return spec;
}

absl::Status CheckSameFamilies(const Schema& one, const Schema& other) {
  for (const auto& [here, there] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const Family& family : here->families) {
      const Family* twin = there->Find(family.name);
      if (twin != nullptr && twin->rule == family.rule && twin->aggregate == family.aggregate) continue;
      return absl::FailedPreconditionError(
          fmt::format("column family {} must be in both tables, with the same rule and aggregate", Shown(family.name)));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFreeFor(const client::TableInfo& table, const Cluster& peer) {
  if (!table.peer || table.peer->cluster == PeerName(peer)) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "a table has one peer, and this is replicated with cluster {}; stop that first", table.peer->cluster));
}

class ReplicationCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {
        {"ACTION", &action_, "start or stop a table's; run a ferry between two clusters; or status"},
        {"TABLE", &table_, "With start and stop: PROJECT.INSTANCE.TABLE, if it was made through a gateway"},
        {"--peer-dir DIR", &peer_directory_, "The other cluster, if `up` runs it"},
        {"--peer-config FILE", &peer_file_, "The other cluster, if `init` created it"},
        {"--retention DURATION", &retention_text_, "With start: how long tombstones wait for the peer; 7d by default"},
        {"--metrics ADDRESS", &metrics_, "With run: where to serve the lag of this cluster's changes, like :9400"},
        {"--peer-metrics ADDRESS", &peer_metrics_, "Likewise, of the other's"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"start", "stop", "run", "status"}));
    RETURN_IF_ERROR(ReadOption({"--retention", Bounded{&retention_, 1s, 3650 * 24h}}, retention_text_));
    const bool needs_table = action_ == "start" || action_ == "stop";
    if (table_.has_value() != needs_table) {
      return absl::InvalidArgumentError("write: tabletopd replication " + action_ + (needs_table ? " TABLE" : ""));
    }
    if (action_ == "status") return Connect([&](Connection& connection) { return Report(connection, console.out); });
    if (action_ == "stop") return Stop(console.out);
    ASSIGN_OR_RETURN(const Cluster own, Load());
    ASSIGN_OR_RETURN(const Cluster peer, LoadPeer());
    if (own.id == peer.id) return absl::InvalidArgumentError("the peer is this same cluster, or a copy of it");
    if (action_ == "start") return Start(own, peer, console.out);
    return RunCrossing({own, peer}, {metrics_.value_or(""), peer_metrics_.value_or("")});
  }

  absl::StatusOr<Cluster> LoadPeer() const {
    if (peer_directory_.has_value() == peer_file_.has_value()) {
      return absl::InvalidArgumentError("name the other cluster with either --peer-dir DIR or --peer-config FILE");
    }
    return peer_directory_ ? deployment::LocalCluster::Describe(*peer_directory_)
                           : deployment::LoadCluster(*peer_file_);
  }

  absl::Status ConnectToPeer(const std::function<Task<absl::Status>(Connection&)>& work) const {
    ASSIGN_OR_RETURN(const Cluster peer, LoadPeer());
    const absl::Status status = peer_directory_ && !deployment::DirectoryLock::IsTaken(*peer_directory_)
                                    ? absl::UnavailableError("it is not running")
                                    : deployment::RunAsClient(peer, work);
    return status.ok() ? status : absl::Status(status.code(), fmt::format("the other cluster: {}", MessageOf(status)));
  }

  Task<absl::Status> SetPeer(Connection& connection, std::optional<client::Peer> peer) const {
    const Time deadline = connection.env.Now() + kReplicationCallLimit;
    CO_ASSIGN_OR_RETURN(const client::TableInfo table, co_await DescribeTable(connection, *table_, deadline));
    client::Client administrator(connection.endpoint, AsAdministratorOf(table, connection));
    co_return co_await client::Admin(administrator).AlterTable(*table_, {client::SetPeer{std::move(peer)}}, deadline);
  }

  Task<absl::Status> Unpair(Connection& connection, const Cluster& peer) const {
    const Time deadline = connection.env.Now() + kReplicationCallLimit;
    CO_ASSIGN_OR_RETURN(const client::TableInfo table, co_await DescribeTable(connection, *table_, deadline));
    if (CheckFreeFor(table, peer).ok()) co_return co_await SetPeer(connection, std::nullopt);
    co_return absl::FailedPreconditionError(
        fmt::format("the table is replicated with a third cluster, {}, and is left so", table.peer->cluster));
  }

  // A link is kept only if both tables have it. With a table that is new or has stopped, it would vouch for changes
  // that the table does not have.
  absl::Status Start(const Cluster& own, const Cluster& peer, std::ostream& out) const {
    client::TableInfo here;
    client::TableInfo there;
    RETURN_IF_ERROR(Connect([&](Connection& connection) -> Task<absl::Status> {
      CO_ASSIGN_OR_RETURN(here,
                          co_await DescribeTable(connection, *table_, connection.env.Now() + kReplicationCallLimit));
      co_return CheckFreeFor(here, peer);
    }));
    RETURN_IF_ERROR(ConnectToPeer([&](Connection& connection) -> Task<absl::Status> {
      client::Admin admin(connection.client);
      const Time deadline = connection.env.Now() + kReplicationCallLimit;
      if (absl::IsNotFound((co_await admin.DescribeTable(*table_, deadline)).status())) {
        CO_RETURN_IF_ERROR(co_await admin.CreateTable(*table_, SpecLike(here), deadline));
        out << "Created the table in the other cluster.\n";
      }
      CO_ASSIGN_OR_RETURN(there, co_await admin.DescribeTable(*table_, deadline));
      co_return CheckFreeFor(there, own);
    }));
    RETURN_IF_ERROR(CheckSameFamilies(here.schema, there.schema));

    const bool paired = here.peer && there.peer && here.peer->link == there.peer->link;
    const client::LinkId link = paired ? here.peer->link : client::LinkId{deployment::NewClusterId().value};
    const Duration retention = paired && !retention_text_ ? here.peer->retention : retention_;
    RETURN_IF_ERROR(
        ConnectToPeer([&](Connection& it) { return SetPeer(it, {{link, PeerName(own), false, retention}}); }));
    RETURN_IF_ERROR(Connect([&](Connection& it) { return SetPeer(it, {{link, PeerName(peer), true, retention}}); }));
    out << Shown(*table_) << " is replicated. Its changes cross while `tabletopd replication run` is running.\n";
    return absl::OkStatus();
  }

  absl::Status Stop(std::ostream& out) const {
    if (peer_directory_ || peer_file_) {
      ASSIGN_OR_RETURN(const Cluster own, Load());
      ASSIGN_OR_RETURN(const Cluster peer, LoadPeer());
      RETURN_IF_ERROR(Connect([&](Connection& it) { return Unpair(it, peer); }));
      return ConnectToPeer([&](Connection& it) { return Unpair(it, own); });
    }
    return Connect([&](Connection& it) -> Task<absl::Status> {
      CO_ASSIGN_OR_RETURN(const client::TableInfo table,
                          co_await DescribeTable(it, *table_, it.env.Now() + kReplicationCallLimit));
      CO_RETURN_IF_ERROR(co_await SetPeer(it, std::nullopt));
      out << (table.peer ? "Stopped in this cluster. Stop it in the other too, or that will keep its tombstones for "
                           "this one.\n"
                         : "The table has no peer.\n");
      co_return absl::OkStatus();
    });
  }

  static Task<absl::Status> Report(Connection& connection, std::ostream& out) {
    const Time deadline = connection.env.Now() + kReplicationCallLimit;
    client::Admin admin(connection.client);
    CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await admin.ListTables(deadline));
    std::vector<std::vector<std::string>> rows = {{"TABLE", "PEER", "TABLETS", "WAITING", "RESYNCHRONISING", "LAG"}};
    std::vector<std::string> problems;
    for (const std::string& name : names) {
      const absl::StatusOr<client::TableInfo> table = co_await admin.DescribeTable(name, deadline);
      if (absl::IsNotFound(table.status())) continue;
      CO_RETURN_IF_ERROR(table.status());
      if (!table->peer) continue;
      CO_ASSIGN_OR_RETURN(const replication::Progress progress,
                          co_await replication::Measure(connection.client, name, table->peer->link, deadline));
      rows.push_back({Shown(name), Shown(table->peer->cluster), std::to_string(progress.tablets),
                      std::to_string(progress.waiting), std::to_string(progress.resynchronising),
                      fmt::format("{:.1f}s", Seconds(progress.lag))});
      if (progress.lag > table->peer->retention) {
        problems.push_back(fmt::format("{} lags by more than its retention; is a ferry running?", Shown(name)));
      }
    }
    PrintTable(out, rows);
    co_return problems.empty() ? absl::OkStatus() : ReportProblems(out, problems);
  }

  std::string action_;
  std::optional<std::string> table_;
  std::optional<std::string> peer_directory_;
  std::optional<std::string> peer_file_;
  std::optional<std::string> retention_text_;
  std::optional<std::string> metrics_;
  std::optional<std::string> peer_metrics_;
  Duration retention_ = client::Peer().retention;
};

}  // namespace

std::unique_ptr<cli::Command> NewReplicationCommand() { return std::make_unique<ReplicationCommand>(); }

}  // namespace tabletop::tabletopd
