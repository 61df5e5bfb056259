#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/clock.h"
#include "sim/drive.h"
#include "sim/process.h"
#include "sim/processor.h"
#include "sim/topology.h"

namespace tabletop::sim {

// The name of one of the cluster's machines: "machine-3".
std::string NameOf(MachineIndex machine);
// The name by which the process `process` on the cluster's machine `machine` resolves, whether or not it exists yet.
std::string NameOf(MachineIndex machine, std::string_view process);

// A clock, a drive, a link to the network, and processes. Its controls nest, so that faults can overlap; like a
// process's, they are for the director or a caller outside the run.
class Machine {
 public:
  enum class Kind { kCluster, kOutside, kDirector };

  // When each direction of its link has finished with the messages so far.
  struct Port {
    Time sending_until;
    Time receiving_until;
  };

  // Only a cluster machine's `location` has a meaningful PDU and rack.
  Machine(Simulator& simulator, Kind kind, std::string name, Location location);

  Kind kind() const { return kind_; }
  MachineIndex index() const { return location_.machine; }
  const Location& location() const { return location_; }
  // "machine-3".
  const std::string& name() const { return name_; }
  const Clock& clock() const { return clock_; }
  Drive& drive() { return drive_; }
  const Drive& drive() const { return drive_; }
  Port& port() { return port_; }
  Processor& processor() { return processor_; }

  const std::vector<std::unique_ptr<Process>>& processes() const { return processes_; }
  // Null if there is none.
  Process* FindProcess(std::string_view name) const;

  // It is off until each PowerOff has had its PowerOn, and then boots.
  bool powered() const { return power_cuts_ == 0; }
  void PowerOff();
  void PowerOn();

  // Its disk is dead until each BreakDisk has had its ReplaceDisk, and then is empty. Mounting the new one restarts
  // the processes that used the old.
  void BreakDisk() { drive_.Break(); }
  void ReplaceDisk();

  // Its processes can resolve no name until each BreakNames has had its RestoreNames.
  bool resolves_names() const { return name_outages_ == 0; }
  void BreakNames() { ++name_outages_; }
  void RestoreNames() { --name_outages_; }

  // Adding the opposite undoes either of these.
  void AddClockDrift(double drift);
  void StepWallClock(Duration by) { clock_.StepWall(by); }

 private:
  friend class Simulator;

  Simulator& simulator_;
  Kind kind_;
  Location location_;
  Clock clock_;
  Port port_;
  int power_cuts_ = 0;
  int name_outages_ = 0;
  std::string name_;
  Drive drive_;
  Processor processor_;
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace tabletop::sim
