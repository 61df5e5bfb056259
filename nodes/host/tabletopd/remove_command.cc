#include <fmt/core.h>

#include "nodes/files/client/operator.h"
#include "nodes/host/deployment/cluster_text.h"
#include "nodes/host/tabletopd/credentials.h"
#include "nodes/host/tabletopd/draining.h"
#include "nodes/host/tabletopd/roll_call.h"

namespace tabletop::tabletopd {
namespace {

// The group must keep a majority without the machine, and have a seat for each vote afterwards.
Task<absl::Status> CheckGroupCanSpare(Connection& connection, const Member& seat, const Cluster& after) {
  const RollCall roll = co_await RollCall::TakeOnceElected(connection, seat.job);
  const paxos::FindLeader::Reply* office = roll.OfficeOf(seat.job);
  if (office == nullptr) co_return absl::UnavailableError(fmt::format("{} has no leader", TitleOf(seat.job)));
  if (after.SeatsOf(seat.job).size() < office->voters.size()) {
    co_return absl::FailedPreconditionError(
        fmt::format("{} has one of the {} seats that {} needs; name a machine to take it, with --seats-to NAME",
                    seat.machine, office->voters.size(), TitleOf(seat.job)));
  }
  const bool counted = roll.members.at(seat).answers && roll.Votes(seat);
  const int64_t left = roll.VotersPresent(seat.job) - (counted ? 1 : 0);
  if (2 * left > std::ssize(office->voters)) co_return absl::OkStatus();
  co_return absl::UnavailableError(
      fmt::format("without {}, {} would have only {} of its {} voters; wait until `tabletopd status` shows them all",
                  seat.machine, TitleOf(seat.job), left, office->voters.size()));
}

Task<> AwaitSilence(Connection& connection, const Machine& machine) {
  for (;; co_await connection.env.Sleep(500ms)) {
    const RollCall roll = co_await RollCall::Take(connection, connection.cluster.MembersOn(machine));
    if (std::ranges::none_of(roll.members, [](const auto& entry) { return entry.second.answers; })) co_return;
  }
}

// The file master takes a heartbeat to notice the silence.
Task<absl::Status> ForgetChunkserver(Connection& connection, files::Domain domain) {
  const Time deadline = connection.env.Now() + 1min + 3 * connection.config.settings.files.heartbeat;
  for (;; co_await connection.env.Sleep(250ms)) {
    const absl::Status status = co_await files::Operator(connection.files).Forget(domain);
    if (status.ok() || absl::IsNotFound(status)) co_return absl::OkStatus();
    if (connection.env.Now() >= deadline) co_return status;
  }
}

struct Edit {
  deployment::ClusterText text;
  Cluster after;
};

class RemoveCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"NAME", &name_, "The machine, which may be running or gone for good"},
            {"--seats-to NAME", &heir_, "The machine that takes its seats, if their groups have no spare"}};
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    if (absl::Status listed = cluster.Find(name_).status(); listed.ok()) {
      RETURN_IF_ERROR(Remove(cluster, console));
    } else if (!is_local() || is_stopped()) {
      return listed;
    } else if (const auto resumed = Connect([&](Connection& it) { return Resume(it, console); }); !resumed.ok()) {
      return absl::IsNotFound(resumed) ? listed : resumed;
    }
    console.out << "Removed " << name_ << ". Keep its data directory until `tabletopd status` says that all is well.\n";
    RemindToCopy(cluster, "the cluster's file and its own certificates/NAME to each machine", console);
    if (heir_ && !is_local()) console.err << "But restart " << *heir_ << ", for it to take its seats.\n";
    return absl::OkStatus();
  }

  absl::Status Remove(const Cluster& cluster, const Console& console) const {
    if (cluster.tls) RETURN_IF_ERROR(OpenAuthority(cluster).status());
    RETURN_IF_ERROR(Plan().status());
    RETURN_IF_ERROR(Connect([&](Connection& connection) { return Retire(connection, console); }));
    if (HasAuthority(cluster)) {
      const absl::Status revoked = RevokeCertificates(cluster, name_).status();
      if (!absl::IsNotFound(revoked)) RETURN_IF_ERROR(revoked);
    }
    return is_local() ? absl::OkStatus() : StrikeOff();
  }

  // The file as it would be without the machine. It is read afresh, for a drain may wait until another is added.
  absl::StatusOr<Edit> Plan() const {
    ASSIGN_OR_RETURN(Cluster cluster, Load());
    RETURN_IF_ERROR(cluster.Find(name_).status());
    if (heir_) RETURN_IF_ERROR(cluster.Find(*heir_).status());
    ASSIGN_OR_RETURN(deployment::ClusterText text, deployment::ClusterText::Read(cluster.file));
    text.Remove(name_);
    for (const Job job : deployment::kSeatedJobs) {
      std::vector<std::string>& seats = cluster.SeatsOf(job);
      if (std::erase(seats, name_) == 0) continue;
      if (heir_ && std::ranges::count(seats, *heir_) == 0) seats.push_back(*heir_);
      text.SetSeats(cluster, job);
    }
    absl::StatusOr<Cluster> after = text.Parse();
    if (after.ok()) return Edit{std::move(text), *std::move(after)};
    return absl::InvalidArgumentError(
        fmt::format("the machine is not removed, for the file would then be wrong: {}", MessageOf(after.status())));
  }

  absl::Status StrikeOff() const {
    ASSIGN_OR_RETURN(const Edit edit, Plan());
    return edit.text.Save();
  }

  Task<absl::Status> CheckGroupsCanSpare(Connection& connection) const {
    CO_ASSIGN_OR_RETURN(const Edit edit, Plan());
    for (const Member& member : connection.cluster.MembersOn(connection.cluster.At(name_))) {
      if (IsSeated(member.job)) CO_RETURN_IF_ERROR(co_await CheckGroupCanSpare(connection, member, edit.after));
    }
    co_return absl::OkStatus();
  }

  // Other voters may fail during either of its waits, so it counts them again after each.
  Task<absl::Status> Retire(Connection& connection, const Console& console) const {
    CO_RETURN_IF_ERROR(co_await CheckGroupsCanSpare(connection));
    CO_ASSIGN_OR_RETURN(const files::Domain domain, ParseDomain(connection.cluster, name_));
    const absl::Status draining = co_await StartDrain(connection, domain);
    if (!absl::IsNotFound(draining)) CO_RETURN_IF_ERROR(draining);
    CO_RETURN_IF_ERROR(co_await AwaitDrain(connection, domain, console.err));
    CO_RETURN_IF_ERROR(co_await CheckGroupsCanSpare(connection));

    if (is_local()) {
      CO_RETURN_IF_ERROR(StrikeOff());
      CO_RETURN_IF_ERROR(co_await RestartUp(connection));
    } else {
      console.err << name_ << " is drained. Stop tabletopd there for good, if it is running; this waits for that.\n";
      co_await AwaitSilence(connection, connection.cluster.At(name_));
      CO_RETURN_IF_ERROR(co_await CheckGroupsCanSpare(connection));
    }
    co_return co_await ForgetChunkserver(connection, domain);
  }

  // For a machine that has left the file of `up`, but whose removal was then cut short.
  Task<absl::Status> Resume(Connection& connection, const Console& console) const {
    const files::Domain domain{files::Domain::Level::kMachine, Machine{.name = name_}.location().machine};
    CO_ASSIGN_OR_RETURN(const files::FleetState fleet, co_await files::Operator(connection.files).Survey());
    const auto is_it = [&](const files::ChunkserverState& server) { return domain.Contains(server.location); };
    if (std::ranges::none_of(fleet.chunkservers, is_it)) co_return absl::NotFoundError("it has left the fleet");
    CO_RETURN_IF_ERROR(co_await AwaitDrain(connection, domain, console.err));
    CO_RETURN_IF_ERROR(co_await RestartUp(connection));
    co_return co_await ForgetChunkserver(connection, domain);
  }

  std::string name_;
  std::optional<std::string> heir_;
};

}  // namespace

std::unique_ptr<cli::Command> NewRemoveCommand() { return std::make_unique<RemoveCommand>(); }

}  // namespace tabletop::tabletopd
