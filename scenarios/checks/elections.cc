#include <algorithm>
#include <map>

#include "engine/paxos/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// A leader stays in office while it and a majority are spared by the faults. A replica that comes back may bring a
// promise that it made long ago, so each change in the faults excuses one election.
class Elections : public Check {
 public:
  using Check::Check;

 private:
  struct Office {
    paxos::Ballot ballot;
    std::optional<paxos::Seat> leader;
    Time last_excused;
  };

  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    if (const auto* left = event.As<paxos::LeaderSteppedDown>()) {
      if (left->ballot == offices_[left->group].ballot) Vacate(now, left->group, left->reason);
    } else if (const auto* elected = event.As<paxos::LeaderElected>()) {
      Office& office = offices_[elected->group];
      if (elected->ballot < office.ballot) return;
      Vacate(now, elected->group, process.full_name() + " was elected");
      office.ballot = elected->ballot;
      office.leader = elected->seat;
    }
  }

  void Vacate(Time now, const std::string& name, std::string_view reason) {
    Office& office = offices_[name];
    const std::optional<paxos::Seat> leader = std::exchange(office.leader, std::nullopt);
    if (!leader || !scene().serving) return;

    // Trouble that ended longer ago than this cannot be the cause.
    const Time horizon = now - 2 * settings().paxos.lease - settings().paxos.disk_timeout;
    const auto calm = [&](const Group::Replica& replica) {
      return std::max({replica.started, replica.admitted, scene().troubles.SparedSince(*replica.process)}) < horizon;
    };
    const Group& group = scene().groups.all().at(name);
    if (!calm(group.replicas.at(*leader)) || !group.MajorityIs(calm)) return;
    if (std::exchange(office.last_excused, now) < scene().troubles.last_change()) return;
    Fail("{} lost office, though it and a majority of the {} group had been well for {}: {}",
         group.replicas.at(*leader).process->full_name(), name, FormatDuration(now - horizon), reason);
  }

  std::map<std::string, Office> offices_;  // By group.
};

}  // namespace

std::unique_ptr<Check> NewElections(Scene& scene) { return New<Elections>(scene); }

}  // namespace tabletop::checks
