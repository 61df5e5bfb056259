#include "faults/voter_ledger.h"

#include <fmt/core.h>

#include "engine/paxos/events.h"

namespace tabletop::faults {
namespace {

bool IsFileOfGroup(std::string_view file, const std::string& group) { return file.starts_with(group + "."); }

bool TakesVoter(const Loss& loss, const sim::Process& voter, const std::string& group) {
  return loss.TakesDiskOf(voter) || (loss.owner == &voter && IsFileOfGroup(loss.file, group));
}

// A running voter does not read its files, so it may vouch for some that were damaged as it wrote them.
bool IsIntactVoter(const sim::Process& voter, const std::string& group) {
  return std::ranges::none_of(voter.directory().files(), [&](const auto& entry) {
    return entry.second->damaged() && IsFileOfGroup(entry.first, group);
  });
}

}  // namespace

void VoterLedger::Observe(const sim::Process& process, const Event& event) {
  if (const auto* stored = event.As<paxos::VoterStored>()) {
    Group& group = groups_[stored->group];
    group.seats = stored->seats;
    // A sync that finished just before the disk died may be reported just after.
    if (process.machine().drive().broken() || group.retired.contains(stored->member)) return;
    group.voters[stored->seat] = {&process, stored->member};
  } else if (const auto* retired = event.As<paxos::VoterRetired>()) {
    Group& group = groups_[retired->group];
    if (!group.retired.Observe(*retired)) return;
    std::erase_if(group.voters, [&](const auto& voter) { return voter.second.member == retired->member; });
  } else if (const auto* abandoned = event.As<paxos::IdentityAbandoned>()) {
    groups_[abandoned->group].voters.erase(abandoned->seat);
  }
}

Risk VoterLedger::Assess(const Loss& loss) const {
  for (const auto& [name, group] : groups_) {
    uint32_t taken = 0;
    uint32_t left = 0;
    for (const auto& [seat, voter] : group.voters) {
      if (IsIntactVoter(*voter.process, name)) ++(TakesVoter(loss, *voter.process, name) ? taken : left);
    }
    if (taken > 0 && left <= group.seats / 2) {
      return {Risk::Level::kBeyond, fmt::format("only {} of the {} replicas of Paxos group {} keep their state", left,
                                                group.seats, Quote(name))};
    }
  }
  return {};
}

void VoterLedger::Record(const Loss& loss) {
  for (auto& [name, group] : groups_) {
    std::erase_if(group.voters, [&](const auto& voter) { return TakesVoter(loss, *voter.second.process, name); });
  }
}

}  // namespace tabletop::faults
