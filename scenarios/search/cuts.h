// The ways in which a scenario can be made smaller.
#pragma once

#include <functional>
#include <vector>

#include "scenarios/runner/result.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::search {

// One edit. It never makes a scenario larger, and still applies after those before it in its list. It may do nothing,
// or leave the scenario invalid.
using Cut = std::function<void(spec::Scenario&)>;
// The boldest come first.
using Cuts = std::vector<Cut>;

// A scenario whose faults are all named, and how it ran.
struct Specimen {
  spec::Scenario scenario;
  runner::Result result;
};

Cuts EndSooner(const Specimen& specimen);
// Takes out quiet time before the first fault.
Cuts StartSooner(const Specimen& specimen);

Cuts DropFaults(const Specimen& specimen);
// Replaces a fault that repeats, waits for an event or draws its target by one of the strikes that it made.
Cuts PinFaults(const Specimen& specimen);
// Fewer strikes, in plainer forms, on fewer machines.
Cuts SimplifyFaults(const Specimen& specimen);
// Shorter faults, at rounder times.
Cuts ShortenFaults(const Specimen& specimen);

Cuts DropSteps(const Specimen& specimen);
Cuts DropWorkloads(const Specimen& specimen);
// Fewer clients and rows, and the other keys at their defaults.
Cuts SimplifyWorkloads(const Specimen& specimen);

// Runs without tables, or with one service alone.
Cuts DropServices(const Specimen& specimen);
Cuts DropMachines(const Specimen& specimen);
Cuts DropNudges(const Specimen& specimen);
// Gives settings, hardware and seats their defaults.
Cuts ResetKeys(const Specimen& specimen);

}  // namespace tabletop::search
