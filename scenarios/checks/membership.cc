#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Each Paxos group is back at full strength in the end: each vote that was lost has gone to a replica again,
// be that the same one or a spare.
class Membership : public Check {
 public:
  using Check::Check;

 private:
  Task<std::string> Inspect(const Audit& /*audit*/) override {
    for (const auto& [name, group] : scene().groups.all()) {
      paxos::Seat voters = 0;
      std::string others;
      for (const auto& [seat, replica] : group.replicas) {
        const std::string& who = replica.process->full_name();
        if (replica.started == kNever) co_return fmt::format("{} is not running in the {} group", who, name);
        if (replica.admitted != kNever) {
          ++voters;
        } else {
          others += fmt::format("\n  {} has no vote", who);
        }
      }
      if (voters != group.seats) {
        co_return fmt::format("the {} group has {} voters, and should have {}{}", name, voters, group.seats, others);
      }
    }
    co_return "";
  }
};

}  // namespace

std::unique_ptr<Check> NewMembership(Scene& scene) { return New<Membership>(scene); }

}  // namespace tabletop::checks
