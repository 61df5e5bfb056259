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

const sim::Process* VoterLedger::Group::FindHeir() const {
  for (const auto& [seat, replica] : replicas) {
    if (replica.member == shared.heir && IsIntactVoter(*replica.process, shared.group)) return replica.process;
  }
  return nullptr;
}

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
  } else if (const auto* recovered = event.As<paxos::ReplicaRecovered>()) {
    groups_[recovered->group].replicas[recovered->seat] = {&process, recovered->member};
  } else if (const auto* shared = event.As<paxos::VoteShared>()) {
    groups_[shared->group].shared = *shared;
  }
}

Risk VoterLedger::Assess(const Loss& loss) const {
  for (const auto& [name, group] : groups_) {
    uint32_t taken = 0;
    uint32_t left = 0;
    for (const auto& [seat, voter] : group.voters) {
      const bool shares = group.shared.heir && voter.member == group.shared.member;
      const sim::Process* partner = shares ? group.FindHeir() : voter.process;
      if (partner == nullptr || !IsIntactVoter(*voter.process, name)) continue;
      ++(TakesVoter(loss, *voter.process, name) || TakesVoter(loss, *partner, name) ? taken : left);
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
    const auto is_taken = [&](const auto& voter) { return TakesVoter(loss, *voter.second.process, name); };
    std::erase_if(group.voters, is_taken);
    std::erase_if(group.replicas, is_taken);
  }
}

}  // namespace tabletop::faults
