#pragma once

#include <string>
#include <vector>

#include "engine/model/filter.h"

namespace tabletop::gateway {

// The families that `filter` plainly confines itself to; none if it may look at any. A read that names them gives the
// same cells, and needs access to no other family.
std::vector<std::string> ReachOf(const Filter& filter);

}  // namespace tabletop::gateway
