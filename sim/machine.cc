#include "sim/machine.h"

#include "sim/simulator.h"

namespace tabletop::sim {

std::string NameOf(MachineIndex machine) { return "machine-" + std::to_string(machine); }

std::string NameOf(MachineIndex machine, std::string_view process) {
  return NameOf(machine).append(":").append(process);
}

Machine::Machine(Simulator& simulator, Kind kind, std::string name, Location location)
    : simulator_(simulator),
      kind_(kind),
      location_(location),
      name_(std::move(name)),
      drive_(simulator.hardware(), Random(simulator.seed(), "disk/" + name_)),
      processor_(simulator.hardware()) {
  if (kind != Kind::kDirector) {
    clock_ = Clock(Random(simulator.seed(), "clock/" + name_), simulator.hardware().clock_error);
  }
  clock_.StepWall(simulator.wall_start() - kUsualWallStart);
}

Process* Machine::FindProcess(std::string_view name) const {
  for (const auto& process : processes_) {
    if (process->name() == name) return process.get();
  }
  return nullptr;
}

void Machine::PowerOff() {
  TT_CHECK(kind_ != Kind::kDirector);
  if (power_cuts_++ > 0) return;
  simulator_.recorder_.RecordPower(*this, false);
  for (const auto& process : processes_) process->Kill("power lost");
  drive_.LosePower();
}

void Machine::PowerOn() {
  TT_CHECK(power_cuts_ > 0);
  if (--power_cuts_ > 0) return;
  simulator_.recorder_.RecordPower(*this, true);
  for (const auto& process : processes_) process->StartAfter(simulator_.hardware().boot_time);
}

void Machine::ReplaceDisk() {
  drive_.Replace();
  if (drive_.broken()) return;
  for (const auto& process : processes_) {
    if (process->uses_disk()) process->Kill("disk replaced");
  }
}

void Machine::AddClockDrift(double drift) {
  clock_.AddDrift(drift, simulator_.Now());
  for (const auto& process : processes_) process->Wake();  // Their alarms were set by the old rate.
}

}  // namespace tabletop::sim
