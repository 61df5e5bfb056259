#include "nodes/host/tabletopd/roll_call.h"

#include <algorithm>

namespace tabletop::tabletopd {
namespace {

// Any process of the cluster answers this, if only with a refusal.
Task<> CallOn(Connection& connection, Member member, Presence& presence) {
  const absl::StatusOr<Address> address = co_await connection.env.Resolve(connection.cluster.AddressOf(member));
  if (!address.ok()) co_return;
  presence.address = *address;
  auto reply = co_await connection.endpoint.Call(*address, paxos::FindLeader{.diagnose = true}, kRollCallPatience);
  presence.answers = !absl::IsDeadlineExceeded(reply.status());
  presence.full = absl::IsResourceExhausted(reply.status());
  if (reply.ok()) presence.office = *std::move(reply);
}

}  // namespace

Task<RollCall> RollCall::Take(Connection& connection, std::vector<Member> members) {
  RollCall roll;
  Scope calls(connection.env);
  for (const Member& member : members) calls.Spawn(CallOn(connection, member, roll.members[member]));
  co_await calls.Join();
  co_return roll;
}

Task<RollCall> RollCall::TakeOnceElected(Connection& connection, Job group) {
  const Time end = connection.env.Now() + 5s + 4 * connection.config.settings.paxos.lease;
  for (;; co_await connection.env.Sleep(200ms)) {
    RollCall roll = co_await Take(connection, GroupOf(connection.cluster, group));
    if (roll.OfficeOf(group) != nullptr || connection.env.Now() >= end) co_return roll;
  }
}

const paxos::FindLeader::Reply* RollCall::OfficeOf(Job job) const {
  const paxos::FindLeader::Reply* latest = nullptr;
  for (const auto& [member, presence] : members) {
    if (member.job != job || !presence.office) continue;
    if (latest == nullptr || presence.office->ballot > latest->ballot) latest = &*presence.office;
  }
  return latest;
}

bool RollCall::Votes(const Member& member) const {
  const paxos::FindLeader::Reply* office = OfficeOf(member.job);
  return office != nullptr && std::ranges::any_of(office->voters, [&](const paxos::Member& voter) {
           return voter.id && voter.address == members.at(member).address;
         });
}

int64_t RollCall::VotersPresent(Job job) const {
  return std::ranges::count_if(
      members, [&](const auto& entry) { return entry.first.job == job && entry.second.answers && Votes(entry.first); });
}

absl::Status CheckSilenceIsTrue(const Connection& connection) {
  if (connection.refusal.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "nothing is changed, for a process is running that will not answer; mend this command's certificate or id first");
}

std::vector<Member> GroupOf(const Cluster& cluster, Job job) {
  std::vector<Member> group;
  group.reserve(cluster.SeatsOf(job).size());
  for (const std::string& machine : cluster.SeatsOf(job)) group.push_back({machine, job});
  return group;
}

std::string_view TitleOf(Job group) { return group == Job::kLock ? "the lock cell" : "the file masters' group"; }

}  // namespace tabletop::tabletopd
