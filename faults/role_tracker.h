#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>

#include "engine/runtime/signal.h"
#include "faults/target.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// Who holds each role, as the events tell: the last process to claim it, until that gives it up or ends.
class RoleTracker {
 public:
  explicit RoleTracker(sim::Simulator& simulator) : filled_(simulator.director().env()) {}

  void Observe(const sim::Process& process, const Event& event);
  void ObserveEnd(const sim::Process& process);
  // The busiest tablet is judged by the messages that its server has had since the last call of this but one.
  void SampleLoad();

  // Null while the role is vacant.
  const sim::Process* HolderOf(Role role) const;
  size_t UserTabletsOf(const sim::Process& process) const;
  // Notified, in the director, when a role may have been filled.
  Signal& filled() { return filled_; }

 private:
  struct TabletServer {
    const sim::Process* process = nullptr;
    std::set<uint64_t> user_tablets;
    std::array<uint64_t, 2> received{};  // At the last two samples, older first.
  };

  void Claim(Role role, const sim::Process& process);
  void GiveUp(Role role, const sim::Process& process);
  void AddUserTablet(const sim::Process& process, uint64_t tablet);

  std::map<Role, const sim::Process*> holders_;
  std::map<Address, TabletServer> tablet_servers_;
  Signal filled_;
};

}  // namespace tabletop::faults
