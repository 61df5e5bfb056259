#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "faults/injector.h"
#include "nodes/client/descriptor.h"
#include "scenarios/runner/account.h"
#include "scenarios/workloads/figures.h"

namespace tabletop::runner {

// Lays the time that clients lose at the door of a fault, as the run goes. It must observe the run from the start.
//
// An operation's suspects are the strikes in force during it, or within `aftermath` before. It blames the latest that
// hit an outside client; failing that, the latest that hit a server of its row; and failing that, the fault whose
// suspects hit the most machines. An outage of DNS comes last, since running processes keep the addresses they know.
class Accountant : public sim::Observer, public history::Sink {
 public:
  Accountant(const sim::Simulator& simulator, const faults::Injector& injector, Duration aftermath)
      : simulator_(simulator), injector_(injector), aftermath_(aftermath) {}

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void Finish(const history::Operation& operation) override;

  // All but the closest call.
  Account Read(int64_t clients) const;

 private:
  // Who serves the rows from some key up to the next such key.
  struct Custody {
    std::optional<sim::MachineIndex> machine;
    std::optional<sim::MachineIndex> previous;
    Time since;
  };

  struct Tally {
    int64_t operations = 0;
    double seconds = 0;
  };

  void HandOver(Time now, TableId table, const KeyRange& range, sim::MachineIndex machine);
  Custody CustodyOf(const std::string& row) const;
  std::string Blame(const history::Operation& operation) const;

  const sim::Simulator& simulator_;
  const faults::Injector& injector_;
  Duration aftermath_;

  std::map<std::string, TableId> tables_;
  std::map<TableId, std::map<std::string, Custody>> custodies_;
  std::set<uint64_t> recent_;  // Strikes that may yet be suspects.
  workloads::LostTime lost_;
  std::map<std::string, Tally> tallies_;  // By fault.

  int64_t minute_ = 0;
  ByteCount repaired_in_minute_ = 0;
  ByteCount peak_repair_ = 0;
};

}  // namespace tabletop::runner
