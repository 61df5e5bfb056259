#include <map>
#include <vector>

#include "engine/paxos/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Every replica applies the same entry in each slot, and no ballot has two leaders.
class PaxosAgreement : public Check {
 public:
  using Check::Check;

 private:
  // A replica that is further behind than this catches up from a snapshot, or has been compared already.
  static constexpr paxos::Slot kWindow = 1 << 17;

  struct Choice {
    paxos::Slot slot = 0;
    uint64_t hash = 0;
    const sim::Process* first = nullptr;
  };
  struct Log {
    std::vector<Choice> recent;  // By slot, modulo the window.
    paxos::Ballot ballot;
  };

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* applied = event.As<paxos::SlotApplied>()) {
      std::vector<Choice>& recent = logs_[applied->group].recent;
      const size_t place = applied->slot % kWindow;
      if (place >= recent.size()) recent.resize(place + 1);
      Choice& choice = recent[place];
      if (choice.slot < applied->slot) choice = {applied->slot, applied->hash, &process};
      if (choice.slot == applied->slot && choice.hash != applied->hash) {
        Fail("{} applied an entry in slot {} of the {} group, where {} had applied another", process.full_name(),
             choice.slot, applied->group, choice.first->full_name());
      }
    } else if (const auto* elected = event.As<paxos::LeaderElected>()) {
      paxos::Ballot& highest = logs_[elected->group].ballot;
      if (elected->ballot == highest) {
        Fail("{} took office in the {} group under ballot {}, which has had a leader already", process.full_name(),
             elected->group, highest.value);
      }
      highest = std::max(highest, elected->ballot);
    }
  }

  std::map<std::string, Log> logs_;
};

}  // namespace

std::unique_ptr<Check> NewPaxosAgreement(Scene& scene) { return New<PaxosAgreement>(scene); }

}  // namespace tabletop::checks
