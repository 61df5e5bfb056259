#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "faults/injector.h"
#include "tests/support/simulation.h"

namespace tabletop::faults {

using MachineList = std::vector<sim::MachineIndex>;

// A kind and its keys: "crash; target=rack:1; for=2s".
absl::StatusOr<Fault> ReadFault(const std::string& text);

struct Heard {
  static constexpr std::string_view kName = "test.heard";
  std::string text;
  TT_FIELDS(text);
};

// Two PDUs of two racks of two machines, and one machine outside. Each runs two processes that only report the messages
// that they get, and stop when asked. A test plays their parts by emitting events and writing files in their names.
class Testbed {
 public:
  static constexpr sim::MachineIndex kOutside = 9;
  static constexpr std::array<sim::MachineIndex, 9> kEveryMachine = {0, 1, 2, 3, 4, 5, 6, 7, kOutside};

  explicit Testbed(uint64_t seed = 1);

  // Starts the fault, and lets whatever is due at once happen.
  void Inject(const std::string& text);
  void RunFor(Duration duration) { simulator.RunFor(duration); }

  sim::Process& At(sim::MachineIndex machine, std::string_view name = "chunkserver") const;
  template <typename T>
  void Tell(sim::MachineIndex machine, const T& event) {
    At(machine).env().Emit(event);
    RunFor(0s);
  }
  // Puts a synced file on the disk of At(machine).
  sim::StoredFile& Store(sim::MachineIndex machine, const std::string& name, std::string_view bytes) const;
  // Sends `count` numbered messages, and gives what arrives within 20 s.
  std::vector<test::EventLog<Heard>::Entry> Send(sim::MachineIndex from, sim::MachineIndex to, int count = 1);

  // Of each strike so far.
  std::vector<MachineList> Victims() const;
  std::vector<Duration> StrikeTimes() const;

  sim::Simulator simulator;
  Injector injector{simulator};
};

}  // namespace tabletop::faults
