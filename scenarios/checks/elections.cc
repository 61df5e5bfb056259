#include <algorithm>
#include <map>
#include <optional>

#include "engine/paxos/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// While a leader and a majority are spared by the faults, nobody stands against it and it stays in office. A replica
// that comes back may bring a promise that it made long ago, so each change in the faults excuses one loss of office.
class Elections : public Check {
 public:
  using Check::Check;

 private:
  struct Office {
    paxos::Ballot ballot;
    std::optional<paxos::Seat> leader;
    Time taken;
    Time last_excused;
  };

  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    if (const auto* started = event.As<paxos::ElectionStarted>()) {
      // A candidate's support is at most one lease old, and a leader is heard of within another.
      const Duration span = 2 * settings().paxos.lease;
      if (offices_[started->group].taken > now - span) return;
      if (const sim::Process* leader = SoundLeader(started->group, now - span)) {
        Fail("{} stood for election, though the leader {} and a majority of the {} group had been well for {}",
             process.full_name(), leader->full_name(), started->group, FormatDuration(span));
      }
    } else if (const auto* left = event.As<paxos::LeaderSteppedDown>()) {
      if (left->ballot == offices_[left->group].ballot) Vacate(now, left->group, left->reason);
    } else if (const auto* elected = event.As<paxos::LeaderElected>()) {
      Office& office = offices_[elected->group];
      if (elected->ballot < office.ballot) return;
      Vacate(now, elected->group, process.full_name() + " was elected");
      office = {elected->ballot, elected->seat, now, office.last_excused};
    }
  }

  void Vacate(Time now, const std::string& group, std::string_view reason) {
    const Duration span = 2 * settings().paxos.lease + settings().paxos.disk_timeout;
    const sim::Process* leader = SoundLeader(group, now - span);
    Office& office = offices_[group];
    office.leader.reset();
    if (leader == nullptr || std::exchange(office.last_excused, now) < scene().troubles.last_change()) return;
    Fail("{} lost office, though it and a majority of the {} group had been well for {}: {}", leader->full_name(),
         group, FormatDuration(span), reason);
  }

  // The group's leader, if it and a majority have been up, with votes and with no fault, ever since `since`.
  const sim::Process* SoundLeader(const std::string& name, Time since) {
    const std::optional<paxos::Seat> seat = offices_[name].leader;
    if (!seat || !scene().serving) return nullptr;
    const auto well = [&](const Group::Replica& replica) {
      return std::max({replica.started, replica.admitted, scene().troubles.SparedSince(*replica.process)}) < since;
    };
    const Group& group = scene().groups.all().at(name);
    const Group::Replica& leader = group.replicas.at(*seat);
    const bool restarted = leader.started > offices_[name].taken;
    return !restarted && well(leader) && group.MajorityIs(well) ? leader.process : nullptr;
  }

  std::map<std::string, Office> offices_;  // By group.
};

}  // namespace

std::unique_ptr<Check> NewElections(Scene& scene) { return New<Elections>(scene); }

}  // namespace tabletop::checks
