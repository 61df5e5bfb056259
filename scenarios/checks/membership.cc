#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Each Paxos group is back at full strength in the end: a replica that lost its state has been admitted again.
class Membership : public Check {
 public:
  using Check::Check;

 private:
  Task<std::string> Inspect(const Audit& /*audit*/) override {
    for (const auto& [name, group] : scene().groups.all()) {
      for (const auto& [seat, replica] : group.replicas) {
        if (replica.started != kNever && replica.admitted != kNever) continue;
        co_return fmt::format("{} {} in the {} group", replica.process->full_name(),
                              replica.started == kNever ? "is not running" : "has not regained its vote", name);
      }
    }
    co_return "";
  }
};

}  // namespace

std::unique_ptr<Check> NewMembership(Scene& scene) { return New<Membership>(scene); }

}  // namespace tabletop::checks
