#include "nodes/host/tabletopd/survey.h"

#include <fmt/core.h>

#include "engine/console/text.h"
#include "nodes/client/admin.h"
#include "nodes/client/catalog.h"
#include "nodes/client/paths.h"
#include "nodes/client/servers.h"
#include "nodes/files/client/operator.h"
#include "nodes/host/names.h"
#include "nodes/host/tabletopd/roll_call.h"

namespace tabletop::tabletopd {
namespace {

constexpr Duration kSurveyPatience = 5s;

// Gathers what each service says, and then describes each process by it.
class Surveyor {
 public:
  Surveyor(Connection& connection, RollCall roll) : connection_(connection), roll_(std::move(roll)) {}

  Task<Survey> Run() {
    for (const Job group : deployment::kSeatedJobs) JudgeGroup(group);
    if (roll_.OfficeOf(Job::kFileMaster) != nullptr) co_await Try("the file service", AskFileService());
    if (roll_.OfficeOf(Job::kLock) != nullptr) co_await Try("the tablets", AskTableService());
    for (const Member& member : connection_.cluster.Members()) survey_.processes.push_back(DescribeProcess(member));
    for (const auto& [address, stranger] : chunkservers_) {
      Complain("the file service counts on a chunkserver at {}, which is not in the cluster's file",
               host::FormatAddress(address));
    }
    survey_.cluster = deployment::FormatId(connection_.cluster.id);
    survey_.healthy = survey_.problems.empty();
    co_return std::move(survey_);
  }

 private:
  template <typename... Arguments>
  void Complain(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    survey_.problems.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  Task<> Try(std::string_view subject, Task<absl::Status> asking) {
    const absl::Status status = co_await WithTimeout(connection_.env, kSurveyPatience, std::move(asking));
    if (!status.ok()) Complain("cannot survey {}: {}", subject, MessageOf(status));
  }

  void JudgeGroup(Job group) {
    const paxos::FindLeader::Reply* office = roll_.OfficeOf(group);
    const auto is_full = [&](const Member& seat) { return roll_.members.at(seat).full; };
    if (office == nullptr && std::ranges::any_of(GroupOf(connection_.cluster, group), is_full)) {
      Complain("{} has no leader; free some space on its full disks", TitleOf(group));
    } else if (office == nullptr) {
      Complain("{} has no leader; start its replicas, or if most have lost their disks, see `tabletopd recover`",
               TitleOf(group));
    } else if (const int64_t present = roll_.VotersPresent(group); present < std::ssize(office->voters)) {
      Complain("{} has only {} of its {} voters", TitleOf(group), present, office->voters.size());
    } else if (present < std::min<int64_t>(3, std::ssize(connection_.cluster.SeatsOf(group)))) {
      Complain("{} is still growing back, from {}", TitleOf(group), Counted(present, "voter"));
    }
  }

  Task<absl::Status> AskFileService() {
    CO_ASSIGN_OR_RETURN(const files::FleetState fleet, co_await files::Operator(connection_.files).Survey());
    knows_fleet_ = true;
    for (const files::ChunkserverState& server : fleet.chunkservers) chunkservers_.emplace(server.address, server);
    survey_.files = fleet.files;
    survey_.chunks = fleet.chunks;
    if (!fleet.surveyed) Complain("the file master is still counting replicas");
    if (fleet.chunks_unreadable > 0) Complain("{} cannot be read", Counted(fleet.chunks_unreadable, "chunk"));
    if (fleet.chunks_endangered > 0)
      Complain("only one replica is left of {}", Counted(fleet.chunks_endangered, "chunk"));
    if (fleet.chunks_short > 0) Complain("replicas are missing from {}", Counted(fleet.chunks_short, "chunk"));
    co_return absl::OkStatus();
  }

  Task<absl::Status> AskTableService() {
    lock::Client& cell = connection_.client.cell();
    CO_ASSIGN_OR_RETURN(const lock::Listing office, co_await cell.List(client::kMasterLock));
    CO_ASSIGN_OR_RETURN(const client::Servers masters, client::ServersIn(office));
    CO_ASSIGN_OR_RETURN(const client::Servers servers, co_await client::ListServers(cell));
    knows_servers_ = true;
    if (masters.empty()) {
      Complain("no master is in office");
    } else {
      master_ = masters.begin()->second.address;
    }
    for (const auto& [id, server] : servers) tablets_by_server_[server.address] = 0;
    const Time deadline = connection_.env.Now() + kSurveyPatience;
    CO_ASSIGN_OR_RETURN(survey_.tables, co_await client::Admin(connection_.client).ListTables(deadline));

    std::vector<client::Descriptor> tablets;
    const absl::Status read = co_await WithDeadline(connection_.env, deadline - 1s, ReadTablets(connection_, tablets));
    CountTablets(tablets, servers);
    co_return read;
  }

  void CountTablets(const std::vector<client::Descriptor>& tablets, const client::Servers& servers) {
    constexpr int64_t kMostNamed = 10;
    int64_t unserved = 0;
    for (const client::Descriptor& tablet : tablets) {
      if (client::LevelOf(tablet.table) == client::Level::kUser) ++survey_.tablets;
      if (tablet.claimed && servers.contains(tablet.owner.id)) {
        ++tablets_by_server_[tablet.owner.address];
      } else if (++unserved <= kMostNamed) {
        Complain("{} have no server{}{}", tablet.Name(), tablet.trouble.empty() ? "" : ": ", tablet.trouble);
      }
    }
    if (unserved > kMostNamed) Complain("nor have {} more tablets", Grouped(unserved - kMostNamed));
  }

  ProcessState DescribeProcess(const Member& member) {
    const Cluster& cluster = connection_.cluster;
    const Presence& presence = roll_.members.at(member);
    ProcessState process{member.machine, std::string(NameOf(member.job)), cluster.ListenerOf(member),
                         cluster.MetricsOf(member), "up"};
    if (IsSeated(member.job) && roll_.OfficeOf(member.job) != nullptr) {
      process.state = presence.office ? "leader" : roll_.Votes(member) ? "voter" : "spare";
    } else if (member.job == Job::kChunkserver && knows_fleet_) {
      DescribeChunkserver(presence.address, process);
    } else if (member.job == Job::kMaster && knows_servers_) {
      process.state = presence.address == master_ ? "active" : "standby";
    } else if (member.job == Job::kTabletServer && knows_servers_) {
      const auto known = tablets_by_server_.find(presence.address);
      if (known == tablets_by_server_.end()) {
        process.state = "joining";
      } else {
        process.tablets = known->second;
      }
    }
    if (presence.full) process.state = "full";
    if (!presence.answers) process.state = "down";
    if (process.state == "down" || process.state == "joining" || process.state == "full") {
      Complain("{} is {}", member.Name(), process.state);
    }
    return process;
  }

  // Takes it off the list, which leaves the strangers.
  void DescribeChunkserver(Address address, ProcessState& process) {
    const auto entry = chunkservers_.extract(address);
    if (!entry || entry.mapped().contact != files::ChunkserverState::Contact::kAnswers) {
      process.state = "joining";
      return;
    }
    const files::ChunkserverState& server = entry.mapped();
    process.state = server.draining ? "draining" : server.full ? "full" : "up";
    process.stored_bytes = server.stored;
    process.free_bytes = server.free;
  }

  Connection& connection_;
  const RollCall roll_;
  Survey survey_;
  bool knows_fleet_ = false;
  std::map<Address, files::ChunkserverState> chunkservers_;
  bool knows_servers_ = false;
  Address master_;
  std::map<Address, int64_t> tablets_by_server_;
};

}  // namespace

Task<Survey> Survey::Take(Connection& connection) {
  Surveyor surveyor(connection, co_await RollCall::Take(connection, connection.cluster.Members()));
  co_return co_await surveyor.Run();
}

Task<absl::Status> ReadTablets(Connection& connection, std::vector<client::Descriptor>& tablets) {
  const Time deadline = connection.env.Now() + 10s;
  client::Catalog catalog(connection.client);
  for (const client::Level level : client::kLevels) {
    for (Backoff backoff(connection.env, 20ms, 1s);; co_await backoff.Pause()) {
      std::vector<client::Descriptor> found;
      const absl::Status status =
          co_await catalog.ForEach(level, [&](client::Descriptor tablet) { found.push_back(std::move(tablet)); });
      if (absl::IsAborted(status) && connection.env.Now() < deadline) continue;
      CO_RETURN_IF_ERROR(status);
      std::ranges::move(found, std::back_inserter(tablets));
      break;
    }
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::tabletopd
