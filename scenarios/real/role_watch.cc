#include "scenarios/real/role_watch.h"

#include "engine/paxos/events.h"
#include "engine/paxos/redirect.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/lock/server/server.h"

namespace tabletop::real {
namespace {

using deployment::Connection;
using deployment::Job;
using deployment::Member;

constexpr Duration kWatchPeriod = 200ms;

// A replica holds the question until it leads a later term.
Task<> WatchSeat(Connection& connection, StandIns& stand_ins, Member member, Address address) {
  const std::string group(member.job == Job::kLock ? lock::kGroupName : NameOf(member.job));
  for (paxos::FindLeader question{.hold = 1s};; co_await connection.env.Sleep(kWatchPeriod)) {
    const auto office = co_await connection.endpoint.Call(address, question, 2 * question.hold);
    if (!office.ok()) continue;
    question.after = office->ballot;
    stand_ins.Announce(member, paxos::LeaderElected{.group = group, .ballot = office->ballot});
  }
}

Task<> WatchCell(Connection& connection, StandIns& stand_ins, const std::map<Address, Member>& members) {
  lock::Client& cell = connection.client.cell();
  client::ServerId master;
  client::Epoch root_epoch;
  for (;; co_await connection.env.Sleep(kWatchPeriod)) {
    if (const auto file = co_await cell.Read(client::kMasterLock); file.ok()) {
      const absl::StatusOr<client::Server> holder = Decode<client::Server>(file->contents);
      if (holder.ok() && std::exchange(master, holder->id) != holder->id) {
        stand_ins.Announce(members.at(holder->address), client::MasterElected{master});
      }
    }
    if (const auto file = co_await cell.Read(client::kRootFile); file.ok()) {
      const absl::StatusOr<client::Descriptor> root = client::DecodeDescriptor(file->contents);
      if (root.ok() && root->claimed && std::exchange(root_epoch, root->epoch) != root->epoch) {
        stand_ins.Announce(members.at(root->owner.address),
                           client::TabletServing{root->owner.id, root->table, root->id});
      }
    }
  }
}

}  // namespace

Task<> WatchRoles(Connection& connection, StandIns& stand_ins) {
  std::map<Address, Member> members;
  Scope watches(connection.env);
  for (const Member& member : connection.cluster.Members()) {
    const Address address = (co_await connection.env.Resolve(connection.cluster.AddressOf(member))).value();
    members[address] = member;
    if (IsSeated(member.job)) watches.Spawn(WatchSeat(connection, stand_ins, member, address));
  }
  co_await WatchCell(connection, stand_ins, members);
}

}  // namespace tabletop::real
