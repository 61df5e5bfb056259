// Random values for faults' keys: spread evenly over orders of magnitude, and short enough to read in a scenario file.
#pragma once

#include "engine/runtime/random.h"

namespace tabletop::faults {

// In about [least, most], to two digits. Both must be positive.
double DrawMagnitude(Random& random, double least, double most);
// The same, in whole microseconds.
Duration DrawMagnitude(Random& random, Duration least, Duration most);

}  // namespace tabletop::faults
