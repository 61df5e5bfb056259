#include <map>
#include <utility>

#include "engine/paxos/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// A replica that restarts under its old identity still has all that it acknowledged. That is what lets a majority speak
// for the group, so this fails long before an unlucky election loses an entry.
class PaxosMemory : public Check {
 public:
  using Check::Check;

 private:
  using Word = std::pair<paxos::Ballot, paxos::Slot>;

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* acknowledged = event.As<paxos::SlotAcknowledged>()) {
      Word& word = words_[{acknowledged->member, acknowledged->group}];
      word = std::max(word, {acknowledged->ballot, acknowledged->slot});
    } else if (const auto* recovered = event.As<paxos::ReplicaRecovered>()) {
      const Word word = words_[{recovered->member, recovered->group}];
      if (Word(recovered->promised, recovered->last_slot) >= word) return;
      Fail(
          "{} came back with its vote, ballot {} and a log up to slot {}; but it had acknowledged slot {} under ballot "
          "{}",
          process.full_name(), recovered->promised.value, recovered->last_slot, word.second, word.first.value);
    }
  }

  std::map<std::pair<paxos::MemberId, std::string>, Word> words_;  // By member and group.
};

}  // namespace

std::unique_ptr<Check> NewPaxosMemory(Scene& scene) { return New<PaxosMemory>(scene); }

}  // namespace tabletop::checks
