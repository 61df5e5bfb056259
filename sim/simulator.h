// Machines, a network and disks in virtual time, on one thread. The same seed and the same calls give the same run.
//
//   Simulator simulator(seed, Topology(3, 2, 4));
//   simulator.AddProcess(0, "echo", RunEcho);  // Others resolve NameOf(0, "echo").
//   simulator.RunFor(10s);
//   simulator.machine(0).PowerOff();
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/hardware.h"
#include "sim/machine.h"
#include "sim/network.h"
#include "sim/observer.h"
#include "sim/process.h"
#include "sim/recorder.h"
#include "sim/topology.h"

namespace tabletop::sim {

class Simulator {
 public:
  // `wall_start` is what a true wall clock reads at Time{}.
  Simulator(uint64_t seed, Topology topology, const Hardware& hardware = {}, WallTime wall_start = kUsualWallStart);
  Simulator(const Simulator&) = delete;
  // Destroys the coroutines that are left, and tells no observer.
  ~Simulator();

  uint64_t seed() const { return seed_; }
  const Topology& topology() const { return topology_; }
  const Hardware& hardware() const { return hardware_; }
  WallTime wall_start() const { return wall_start_; }
  Network& network() { return network_; }

  Machine& machine(MachineIndex index) const { return *machines_.at(index); }
  // All of them: the cluster's, the director's, and the outside ones.
  const std::vector<std::unique_ptr<Machine>>& machines() const { return machines_; }
  // A machine in no rack and on no PDU, for clients. Its name must be new.
  MachineIndex AddOutsideMachine(std::string name);

  // The process is running from now on, and its program begins once the simulator next steps. With a null program it
  // idles, for use with Process::Spawn. Its name must be new on that machine.
  Process& AddProcess(MachineIndex machine, std::string name, Program program, Restart restart = Restart::kAlways);
  // Null if there is none.
  Process* FindProcess(Address address) const;
  Process* FindProcess(std::string_view full_name) const;

  // An idle process that no fault reaches, and whose clock tells true time: `director().Spawn(Conduct())`. It has a
  // turn after every step, so any process or observer may wake its coroutines, and they may use every control.
  Process& director() const { return *director_; }

  // True time, which starts at Time{}.
  Time Now() const { return scheduler_.now(); }
  // When the next step is due, or kNever. It may not count what the caller has woken since the simulator last ran.
  Time NextDue() const { return scheduler_.next_due(); }
  // Cutting a run into slices of time does not change it.
  void RunUntil(Time end);
  void RunFor(Duration duration) { RunUntil(Now() + duration); }
  // Asks `done` after every step. Gives false if `limit` came first.
  bool RunUntil(const std::function<bool()>& done, Time limit);

  // An observer must be removed, or else outlive the simulator's last step and last use of a control.
  void AddObserver(Observer& observer) { recorder_.AddObserver(observer); }
  void RemoveObserver(Observer& observer) { recorder_.RemoveObserver(observer); }
  void SetMessageObserver(MessageObserver* observer) { recorder_.SetMessageObserver(observer); }

  // Covers the time and contents of every event and delivered message, and every start, end and change of power.
  uint64_t digest() const { return recorder_.digest(); }
  const Counters& counters() const { return recorder_.counters(); }

 private:
  friend class Incarnation;
  friend class Machine;
  friend class Process;

  Machine& AddMachine(Machine::Kind kind, std::string name, Location location);
  void CatchUp();
  bool Step(Time limit);

  uint64_t seed_;
  Topology topology_;
  Hardware hardware_;
  WallTime wall_start_;
  Scheduler scheduler_;
  Recorder recorder_{scheduler_};
  Network network_{seed_, hardware_, scheduler_};
  std::vector<std::unique_ptr<Machine>> machines_;
  std::map<std::string_view, Machine*> machines_by_name_;
  Process* director_ = nullptr;
};

}  // namespace tabletop::sim
