#include "scenarios/runner/chronicle.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "scenarios/checks/gauges.h"
#include "scenarios/spec/figure.h"

namespace tabletop::runner {
namespace {

constexpr size_t kMaxSpells = 1000;
constexpr Duration kLongestLull = 5s;  // Within one spell.
constexpr size_t kMaxRangesNamed = 5;

constexpr std::pair<faults::Role, const char*> kRoleWords[] = {{faults::Role::kLockLeader, "the lock leader"},
                                                               {faults::Role::kFileLeader, "the file master"},
                                                               {faults::Role::kMaster, "the master"},
                                                               {faults::Role::kRootTablet, "the root tablet"}};

}  // namespace

void Chronicle::OnEvent(Time now, const sim::Process& process, const Event& event) {
  roles_.Observe(process, event);
  if (const auto* reached = event.As<ProbeReached>()) {
    ++probes_[reached->probe];
  } else if (const auto* struck = event.As<faults::FaultStruck>()) {
    const Duration at = now - *origin_;
    strikes_.push_back(
        {struck->kind, struck->target, at, at, DescribeVictims(struck->machines), HeldBy(struck->machines)});
    latest_spells_.clear();
  } else if (const auto* lifted = event.As<faults::FaultLifted>()) {
    strikes_[lifted->strike].until = now - *origin_;
  } else if (const auto* measured = event.As<checks::FigureMeasured>()) {
    gauges_[measured->figure] = measured->value;
  }
  for (const Deed& deed : deeds_.Find(event)) {
    Record(deed, (deed.subject ? *simulator_.FindProcess(deed.subject) : process).machine().name());
  }
}

void Chronicle::OnProcessStart(Time /*now*/, const sim::Process& process) {
  if (process.starts() > 1) Record({"restarts", "{} started again", "{} processes started again"}, process.full_name());
}

void Chronicle::OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view reason) {
  roles_.ObserveEnd(process);
  Record({.once = "{} ended: ", .often = "{} processes ended: "}, process.full_name(), reason);
}

void Chronicle::Record(const Deed& deed, const std::string& who, std::string_view remark) {
  if (!origin_) return;
  counters_[deed.counter] += deed.amount;
  if (deed.once.empty() || spells_.size() == kMaxSpells) return;

  const Duration now = simulator_.Now() - *origin_;
  const auto [latest, is_new] = latest_spells_.emplace(std::string(deed.once).append(remark), spells_.size());
  if (is_new || now - spells_[latest->second].reaction.last > kLongestLull) {
    latest->second = spells_.size();
    spells_.push_back({{now, now, fmt::format(fmt::runtime(deed.once), who).append(remark)}});
  } else {
    Spell& spell = spells_[latest->second];
    spell.reaction.last = now;
    spell.reaction.text = fmt::format(fmt::runtime(deed.often), ++spell.deeds).append(remark);
  }
}

std::string Chronicle::DescribeVictims(const std::vector<sim::MachineIndex>& machines) const {
  if (machines.size() == 1) return simulator_.machine(machines.front()).name();
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < machines.size(); first = ++last) {
    while (last + 1 < machines.size() && machines[last + 1] == machines[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(machines[first])
                                   : fmt::format("{}-{}", machines[first], machines[last]));
  }
  const bool nameable = ranges.size() <= kMaxRangesNamed && machines.back() < simulator_.topology().machines();
  return nameable ? fmt::format("machines {}", fmt::join(ranges, ", ")) : fmt::format("{} machines", machines.size());
}

std::vector<std::string> Chronicle::HeldBy(const std::vector<sim::MachineIndex>& machines) const {
  std::vector<std::string> held;
  for (const auto& [role, words] : kRoleWords) {
    const sim::Process* holder = roles_.HolderOf(role);
    if (holder != nullptr && std::ranges::count(machines, holder->machine().index()) > 0) held.emplace_back(words);
  }
  size_t tablets = 0;
  for (const sim::MachineIndex machine : machines) {
    for (const auto& process : simulator_.machine(machine).processes()) tablets += roles_.UserTabletsOf(*process);
  }
  if (tablets > 0) held.push_back(tablets == 1 ? "1 tablet" : fmt::format("{} tablets", tablets));
  return held;
}

void Chronicle::WriteTo(Result& result) const {
  result.strikes = strikes_;
  result.probes = probes_;
  result.gauges = gauges_;
  for (const spec::Figure& counter : spec::Counters()) {
    result.counters.emplace(counter.name, counters_.contains(counter.name) ? counters_.at(counter.name) : 0);
  }
  for (const Spell& spell : spells_) result.reactions.push_back(spell.reaction);
}

}  // namespace tabletop::runner
