// Faults of power, processes, configuration and clocks.
#include <array>

#include "faults/blow.h"
#include "faults/draws.h"
#include "faults/kind.h"

namespace tabletop::faults {
namespace {

constexpr std::array<std::string_view, 6> kProcessNames = {"lock",   "file-master",   "chunkserver",
                                                           "master", "tablet-server", "client"};

std::vector<Setting> ProcessKey(Fault& fault) {
  return {{"process", Choice{&fault.process, {kProcessNames.begin(), kProcessNames.end()}}}};
}

// Half the time it picks one process, which is one that the target is likely to run.
void RandomizeProcess(Fault& fault, Random& random) {
  const Target::Term& aim = fault.target.terms.front();
  if (random.Chance(0.5) || aim.form == Target::Form::kClients || aim.form == Target::Form::kTrigger) return;
  if (aim.form == Target::Form::kRole) {
    fault.process = aim.role == Role::kMaster       ? "master"
                    : aim.role == Role::kLockLeader ? "lock"
                    : aim.role == Role::kFileLeader ? "file-master"
                                                    : "tablet-server";
  } else if (aim.form == Target::Form::kMachine || aim.form == Target::Form::kCount) {
    fault.process = random.Chance(0.5) ? "tablet-server" : "chunkserver";
  } else {
    fault.process = kProcessNames[random.Below(kProcessNames.size() - 1)];
  }
}

void CutPower(Blow& blow) { blow.Toggle(&sim::Machine::PowerOff, &sim::Machine::PowerOn); }

void CrashProcesses(Blow& blow) {
  for (sim::Process* process : blow.Processes()) {
    process->Hold();
    process->Kill("crashed");
    blow.OnLift([process] { process->Release(); });
  }
}

void PauseProcesses(Blow& blow) {
  for (sim::Process* process : blow.Processes()) {
    process->Pause();
    blow.OnLift([process] { process->Resume(); });
  }
}

Task<> CutPowerAfterWarning(Blow& blow) {
  co_await blow.stage().simulator.director().env().Sleep(blow.fault().warning);
  CutPower(blow);
}

void DrainMachines(Blow& blow) {
  for (sim::Process* process : blow.Processes()) {
    process->Hold();
    process->RequestStop();
    blow.OnLift([process] {
      process->Kill("drain called off");  // A request to stop cannot be taken back.
      process->Release();
    });
  }
  blow.Spawn(CutPowerAfterWarning(blow));
}

constexpr std::array<std::string_view, 2> kMistakes = {"cluster-id", "settings"};

void Reconfigure(sim::Machine& machine) {
  for (const auto& process : machine.processes()) process->Kill("reconfigured");
}

void Misconfigure(Blow& blow) {
  auto& wrong = blow.fault().wrong == kMistakes.front() ? blow.stage().wrong_ids : blow.stage().wrong_settings;
  blow.Toggle(
      [&wrong](sim::Machine& machine) {
        if (!wrong.contains(machine.index())) Reconfigure(machine);
        wrong.insert(machine.index());
      },
      [&wrong](sim::Machine& machine) {
        wrong.erase(wrong.find(machine.index()));
        if (!wrong.contains(machine.index())) Reconfigure(machine);
      });
}

void DriftClocks(Blow& blow) {
  const double rate = blow.fault().rate;
  blow.Toggle([rate](sim::Machine& machine) { machine.AddClockDrift(rate); },
              [rate](sim::Machine& machine) { machine.AddClockDrift(-rate); });
}

Risk AssessDriftingClocks(const Blow& blow) {
  Risk risk;
  for (const sim::Machine* machine : blow.Machines()) risk.Include(Ledger::AssessDrift(*machine, blow.fault().rate));
  return risk;
}

void JumpClocks(Blow& blow) {
  // Overlapping jumps add up, but not past what a wall clock can show.
  constexpr WallTime kLatest{2 * kForever};
  const Time now = blow.stage().simulator.Now();
  const Duration by = blow.fault().by;
  for (sim::Machine* machine : blow.Machines()) {
    const WallTime wall = machine->clock().ReadWall(now) + by;
    if (wall < WallTime{} || wall > kLatest) continue;
    machine->StepWallClock(by);
    blow.OnLift([machine, by] { machine->StepWallClock(-by); });
  }
}

}  // namespace

extern const Kind kPowerLoss = {
    .name = "power-loss",
    .summary = "machines stop at once, and lose what they had not synced",
    .inflict = CutPower,
};

extern const Kind kCrash = {
    .name = "crash",
    .summary = "processes die; the page cache survives",
    .keys = ProcessKey,
    .randomize = RandomizeProcess,
    .inflict = CrashProcesses,
    .momentary = true,
};

extern const Kind kPause = {
    .name = "pause",
    .summary = "processes freeze while their clocks run on",
    .keys = ProcessKey,
    .randomize = RandomizeProcess,
    .inflict = PauseProcesses,
};

extern const Kind kDrain = {
    .name = "drain",
    .summary = "processes are asked to stop, and their machines are then switched off",
    .keys = [](Fault& fault) { return std::vector<Setting>{{"warning", Bounded{&fault.warning, 0s, 30 * 24h}}}; },
    .preset = {"warning", "30s"},
    .randomize = [](Fault& fault, Random& random) { fault.warning = DrawMagnitude(random, 5ms, 10s); },
    .inflict = DrainMachines,
};

extern const Kind kMisconfiguration = {
    .name = "misconfiguration",
    .summary = "machines restart with another cluster's id, or with other settings than the rest",
    .keys =
        [](Fault& fault) {
          return std::vector<Setting>{{"wrong", Choice{&fault.wrong, {kMistakes.begin(), kMistakes.end()}}}};
        },
    .preset = {"wrong", "cluster-id"},
    .randomize = [](Fault& fault, Random& random) { fault.wrong = random.Pick(kMistakes); },
    .inflict = Misconfigure,
};

extern const Kind kClockDrift = {
    .name = "clock-drift",
    .summary = "clocks run fast or slow",
    .keys = [](Fault& fault) { return std::vector<Setting>{{"rate", Bounded{&fault.rate, -0.99, 10}}}; },
    .preset = {"rate", "0.005"},
    .randomize = [](Fault& fault, Random& random) { fault.rate = random.Pick(std::array{-0.01, -0.004, 0.004, 0.01}); },
    .inflict = DriftClocks,
    .assess = AssessDriftingClocks,
};

extern const Kind kClockJump = {
    .name = "clock-jump",
    .summary = "wall clocks step, and step back when the fault ends",
    .keys = [](Fault& fault) { return std::vector<Setting>{{"by", Bounded{&fault.by, -kForever / 2, kForever / 2}}}; },
    .preset = {"by", "1h"},
    .randomize =
        [](Fault& fault, Random& random) {
          fault.by = DrawMagnitude(random, 10ms, 365 * 24h);
          if (random.Chance(0.5)) fault.by = -fault.by;
        },
    .inflict = JumpClocks,
};

}  // namespace tabletop::faults
