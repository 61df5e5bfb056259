#include "faults/random_fault.h"

#include <algorithm>
#include <array>

#include "faults/draws.h"
#include "faults/triggers.h"

namespace tabletop::faults {
namespace {

// Faults are worth most when they last about as long as a lease or a time-out, whatever the length of the run.
constexpr Duration kLongestRandomFault = 1min;

Target RandomTarget(const Kind& kind, const sim::Topology& topology, Random& random) {
  // Repeats are weights.
  static constexpr std::array kOneMachine = {"machine:random",      "machine:random",     "machine:random",
                                             "role:master",         "role:lock-leader",   "role:lock-leader",
                                             "role:file-leader",    "role:file-leader",   "role:root-tablet",
                                             "role:busiest-tablet", "role:busiest-tablet"};
  static constexpr std::array kManyMachines = {"rack:random",  "rack:random",  "pdu:random", "pdu:random",
                                               "machines:30%", "machines:60%", "all",        "all"};
  static constexpr std::array kWithClients = {"clients", "all, clients"};
  if (random.Chance(kind.harms == Kind::Harms::kAllStoredData ? 0.9 : 0.5)) {
    return *Target::Parse(random.Pick(kOneMachine));
  }
  if (kind.harms == Kind::Harms::kAnyMachine && random.Chance(0.15)) return *Target::Parse(random.Pick(kWithClients));
  if (topology.machines() > 2 && random.Chance(0.2)) {
    return *Target::Parse(std::string(random.Pick(kOneMachine)) + ", machine:random");
  }
  return *Target::Parse(random.Pick(kManyMachines));
}

void DrawTrigger(Fault& fault, Random& random) {
  const Trigger& trigger = random.Pick(Triggers());
  fault.on = trigger.name;
  fault.skip = random.Below(trigger.routine ? 8 : 2);
  if (random.Chance(0.6)) fault.after = {0s, DrawMagnitude(random, 100us, 100ms)};
  if (random.Chance(0.5)) fault.times = random.Between(2, 5);
  if (random.Chance(0.7)) fault.target = *Target::Parse("trigger");
}

}  // namespace

Fault RandomFault(const Kind& kind, const sim::Topology& topology, Duration duration, Random& random) {
  Fault fault = *Fault::Make(kind.name);
  fault.keep_budget = true;
  fault.target = RandomTarget(kind, topology, random);

  duration = std::max<Duration>(duration, 1s);
  const double form = random.Fraction();
  Duration longest = std::min(duration / 2, kLongestRandomFault);
  if (form < 0.45) {
    fault.at = {random.Between(0s, duration * 4 / 5) / 1ms * 1ms};
  } else if (form < 0.7) {
    fault.every = DrawMagnitude(random, duration / 10, duration / 2);
    longest = std::min(longest, *fault.every);
  } else {
    fault.at = {random.Between(0s, duration / 3) / 1ms * 1ms};
    DrawTrigger(fault, random);
  }

  if (!kind.momentary || random.Chance(0.5)) {
    const Duration length = DrawMagnitude(random, longest / (random.Chance(0.7) ? 5 : 100), longest);
    fault.lasts = fault.every || fault.times ? Span{length / 4, length} : Span{length};
    if (length > 1s && random.Chance(0.15)) fault.flap = DrawMagnitude(random, length / 20, length / 3);
  }
  const Target::Form aim = fault.target.terms.front().form;
  const bool several = aim != Target::Form::kMachine && aim != Target::Form::kRole && aim != Target::Form::kTrigger;
  if (several && random.Chance(kind.harms == Kind::Harms::kAllStoredData ? 0.9 : 0.25)) {
    fault.roll = DrawMagnitude(random, std::max<Duration>(longest / 50, 1ms), longest / 2);
  }
  kind.randomize(fault, random);
  return fault;
}

}  // namespace tabletop::faults
