#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/env.h"
#include "sim/directory.h"
#include "sim/scheduler.h"

namespace tabletop::sim {

class Incarnation;
class Machine;
class Simulator;

// Whether the supervisor starts a process again after it ends, for whatever reason.
enum class Restart { kAlways, kNever };

// A program on a machine, through all its restarts: it keeps its name, address and directory. The controls are for the
// director, or for a caller outside the run; never use them from a simulated process or an observer.
class Process final : private Scheduler::Job {
 public:
  Process(Simulator& simulator, Machine& machine, std::string name, Address address, Program program, Restart restart);
  ~Process();

  Simulator& simulator() const { return simulator_; }
  Machine& machine() const { return machine_; }
  // "lock".
  const std::string& name() const { return name_; }
  // "machine-3:lock", which Env::Resolve finds.
  const std::string& full_name() const { return full_name_; }
  Address address() const { return address_; }
  Directory& directory() const { return directory_; }

  // True also while it is paused.
  bool running() const { return incarnation_ != nullptr; }
  bool paused() const { return pauses_ > 0; }
  // How many times it has started.
  uint64_t starts() const { return starts_; }
  // How many messages it has been handed.
  uint64_t received() const { return received_; }
  // Whether its current run has called its disk.
  bool uses_disk() const;

  // The Env of its current run, which ends with that run. It must be running.
  Env& env() const;
  // Runs `task` beside the program, from its next turn until the task finishes or this run ends. It must be running.
  void Spawn(Task<> task);
  // Gives it a turn. Needed after the director, or another process, wakes one of its coroutines.
  void Wake();

  // Ends its run at once, if it has one. The page cache survives.
  void Kill(std::string_view reason = "killed");
  // Raises Env::stop_requested.
  void RequestStop();
  // The supervisor does not start it until each Hold has had its Release. Holding does not end a run.
  void Hold() { ++holds_; }
  void Release();
  // Its timers and messages wait, and it does not start, until each Pause has had its Resume. Its clocks run on.
  void Pause() { ++pauses_; }
  void Resume();

 private:
  friend class Machine;
  friend class Network;
  friend class Simulator;

  struct Letter {
    const Process* from;
    std::string bytes;
  };

  void Run() override;
  void Start();
  void StartAfter(Duration delay);
  void Receive(const Process& from, std::string bytes);
  void TakeTurn();
  void SetAlarm(Time due);

  Simulator& simulator_;
  Machine& machine_;
  std::string name_;
  std::string full_name_;
  Address address_;
  Directory& directory_;
  Program program_;
  Restart restart_;
  Random random_;

  std::unique_ptr<Incarnation> incarnation_;
  std::vector<Time> alarms_;   // Those in the scheduler, latest first.
  std::vector<Letter> inbox_;  // What arrived during a pause.
  Time next_start_;
  uint64_t starts_ = 0;
  uint64_t received_ = 0;
  int holds_ = 0;
  int pauses_ = 0;
};

}  // namespace tabletop::sim
