// Looks at machines, faults, events, locks and Paxos.
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/console/text.h"
#include "engine/rpc/method_names.h"
#include "scenarios/shell/commands.h"
#include "scenarios/shell/layout.h"

namespace tabletop::shell {
namespace {

constexpr size_t kUsualEntries = 25;

Output ShowFaults(Context& context, Words /*arguments*/) {
  runner::Experiment& experiment = context.session.experiment();
  Grid grid({"fault", "kind", "target", "state"});
  std::set<std::string> in_force;
  for (const faults::Strike& strike : experiment.injector().InForce()) {
    in_force.insert(strike.name);
    grid.Add({steps::Spell(strike.name), strike.kind, strike.target,
              fmt::format("in force on {} since {}", VictimsOf(strike, experiment.simulator()),
                          Clock(strike.at - experiment.origin()))});
  }
  for (const faults::Fault& fault : experiment.injector().Unfinished()) {
    if (in_force.contains(fault.name)) continue;
    std::string state = "waiting";
    for (const faults::Fault::Entry& entry : fault.Entries()) {
      if (entry.key == "at" || entry.key == "every" || entry.key == "on")
        state += fmt::format(" {}={}", entry.key, entry.value);
    }
    grid.Add({steps::Spell(fault.name), fault.kind, fault.target.Format(), state});
  }
  return grid.Format("no fault is in force or to come");
}

Output ShowStatus(Context& context, Words /*arguments*/) {
  runner::Experiment& experiment = context.session.experiment();
  const sim::Topology& topology = experiment.simulator().topology();
  const spec::Scenario& scenario = experiment.scenario();
  int64_t off = 0;
  for (const auto& machine : experiment.simulator().machines()) off += machine->powered() ? 0 : 1;

  Grid grid;
  grid.Add({"cluster",
            fmt::format("{} in {} on {}{}", Counted(topology.machines(), "machine"), Counted(topology.racks(), "rack"),
                        Counted(topology.pdus(), "PDU"), off == 0 ? "" : fmt::format("; {} without power", off))});
  grid.Add({"seed", std::to_string(scenario.seed)});
  if (!scenario.bug.empty()) grid.Add({"bug", scenario.bug});
  const auto add_role = [&](bool runs, std::string name, faults::Role role) {
    const sim::Process* holder = experiment.injector().roles().HolderOf(role);
    if (runs) grid.Add({std::move(name), holder == nullptr ? "vacant" : NameAndState(*holder)});
  };
  add_role(scenario.cluster.has_lock_cell(), "lock leader", faults::Role::kLockLeader);
  add_role(scenario.cluster.has_file_service(), "file leader", faults::Role::kFileLeader);
  add_role(scenario.cluster.has_tables(), "master", faults::Role::kMaster);
  add_role(scenario.cluster.has_tables(), "root tablet", faults::Role::kRootTablet);
  const Words tables = experiment.performer().known().TableNames();
  grid.Add({"tables", tables.empty() ? "none" : Listed(tables)});
  grid.Add({"faults", fmt::format("{} in force", experiment.injector().InForce().size())});
  return grid.Format();
}

Output ShowMachines(Context& context, Words /*arguments*/) {
  Grid grid({"machine", "pdu", "rack", "power", "processes"});
  for (const auto& machine : context.session.experiment().simulator().machines()) {
    if (machine->kind() != sim::Machine::Kind::kCluster) continue;
    Words processes;
    for (const auto& process : machine->processes()) {
      const bool usual = StateOf(*process) == "up" || !machine->powered();
      processes.push_back(usual ? process->name() : fmt::format("{} ({})", process->name(), StateOf(*process)));
    }
    grid.Add({machine->name(), std::to_string(machine->location().pdu), std::to_string(machine->location().rack),
              machine->powered() ? "on" : "off", fmt::to_string(fmt::join(processes, ", "))});
  }
  return grid.Format();
}

// The last lines that have all of some texts.
class Tail {
 public:
  // A number that comes first is how many.
  explicit Tail(Words arguments) : texts_(std::move(arguments)) {
    if (size_t count = 0; !texts_.empty() && absl::SimpleAtoi(texts_.front(), &count)) {
      count_ = count;
      texts_.erase(texts_.begin());
    }
  }

  bool picky() const { return !texts_.empty(); }

  void Offer(Words cells) {
    const std::string line = fmt::to_string(fmt::join(cells, " "));
    if (!std::ranges::all_of(texts_, [&](const std::string& text) { return line.find(text) != std::string::npos; }))
      return;
    lines_.push_back(std::move(cells));
    if (lines_.size() > count_) lines_.pop_front();
  }

  std::string Format() const {
    Grid grid({}, SIZE_MAX);
    for (const Words& cells : lines_) grid.Add(cells);
    return grid.Format();
  }

 private:
  Words texts_;
  size_t count_ = kUsualEntries;
  std::deque<Words> lines_;
};

Output ShowEvents(Context& context, Words arguments) {
  const Diary& diary = context.session.diary();
  Tail tail(std::move(arguments));
  std::vector<Diary::Entry> entries;
  const std::deque<Diary::Entry> none;
  std::ranges::merge(diary.notable(), tail.picky() ? diary.routine() : none, std::back_inserter(entries), {},
                     &Diary::Entry::at, &Diary::Entry::at);
  for (const Diary::Entry& entry : entries) tail.Offer(CellsOf(entry, context.session));
  return tail.Format();
}

Output ShowMessages(Context& context, Words arguments) {
  Session& session = context.session;
  const std::vector<Session::Moment>& moments = session.past().moments;
  const Time since = session.experiment().origin() + moments[std::max<size_t>(moments.size(), 2) - 2].time;
  Tail tail(std::move(arguments));
  for (const Diary::Message& message : session.diary().messages()) {
    if (message.at <= since) continue;
    const rpc::Header& header = message.header;
    tail.Offer({FineClock(message.at, session), message.from->full_name(), "-> " + message.to->full_name(),
                header.method == 0 ? "unreadable"
                                   : fmt::format("{} {}", rpc::NameOf(header.method), rpc::NameOf(header.kind))});
  }
  return tail.Format();
}

std::string LeaseOf(lock::SessionId session, const Survey& survey) {
  const checks::Leases::Lease* lease = survey.leases().Find(session);
  if (lease == nullptr) return "its owner is gone";
  return lease->Left() > 0s ? Rounded(lease->Left()) + " left" : fmt::format("ran out {} ago", Rounded(-lease->Left()));
}

Output ShowLocks(Context& context, Words arguments) {
  const Survey& survey = context.session.survey();
  Grid grid({"lock", "mode", "session", "holder", "lease, by the holder's clock"});
  for (const auto& [grant, mode] : survey.locks()) {
    const auto& [path, session, handle] = grant;
    if (!arguments.empty() && !path.starts_with(arguments[0])) continue;
    const auto owner = survey.sessions().find(session);
    const bool known = owner != survey.sessions().end() && owner->second != nullptr;
    grid.Add({steps::Spell(path), mode == lock::LockMode::kExclusive ? "exclusive" : "shared",
              std::to_string(session.value), known ? NameAndState(*owner->second) : "", LeaseOf(session, survey)});
  }
  return grid.Format("no such lock is held");
}

Output ShowPaxos(Context& context, Words arguments) {
  constexpr const char* kOffices[] = {"follower", "candidate", "leader"};  // As in Survey::Replica::Office.
  Grid grid({"group", "seat", "replica", "is", "ballot", "logged", "applied"});
  Words names;
  for (const auto& [name, group] : context.session.survey().groups()) {
    if (names.emplace_back(name); !arguments.empty() && arguments[0] != name) continue;
    for (const auto& [seat, replica] : group) {
      const char* office = replica.member ? kOffices[static_cast<size_t>(replica.office)] : "spare";
      grid.Add({name, std::to_string(seat), NameAndState(*replica.process), replica.process->running() ? office : "-",
                std::to_string(replica.ballot.value), std::to_string(replica.logged), std::to_string(replica.applied)});
    }
  }
  if (!arguments.empty() && std::ranges::count(names, arguments[0]) == 0)
    return steps::Unknown("group", arguments[0], names);
  return grid.Format("no replica has started yet");
}

constexpr Command kClusterViews[] = {
    {{"status", "", "Who holds each role, and what there is."}, ShowStatus},
    {{"machines", "", "Each machine's place, power and processes."}, ShowMachines},
    {{"faults", "", "The faults in force and to come."}, ShowFaults},
    {{"events", "[COUNT] [TEXT]...", "The latest events that have those texts. With no text, none that is routine."},
     ShowEvents},
    {{"messages", "[COUNT] [TEXT]...", "The messages delivered during the last step or advance."}, ShowMessages},
    {{"locks", "[PREFIX]", "Who holds each lock of the lock cell, and for how long."}, ShowLocks},
    {{"paxos", "[GROUP]", "Each Paxos replica's office, ballot and log."}, ShowPaxos},
};

}  // namespace

std::span<const Command> ClusterViews() { return kClusterViews; }

}  // namespace tabletop::shell
