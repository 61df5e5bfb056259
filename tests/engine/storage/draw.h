// Random requests and schemas, on few rows, columns and timestamps, so that they meet.
#pragma once

#include <string>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/model/row_set.h"
#include "engine/runtime/random.h"

namespace tabletop::storage {

// Every schema has the same names, with the same aggregates.
Schema DrawSchema(Random& random);
Rule DrawRule(Random& random);
LocalityGroup DrawGroup(Random& random, std::string name);
// One at which the rules on age collect some of the timestamps that changes have.
Timestamp DrawHorizon(Random& random);

std::string DrawRow(Random& random);
RowSet DrawRowSet(Random& random);
RowChange DrawChange(Random& random);
Filter DrawFilter(Random& random);
ReadOptions DrawOptions(Random& random);

}  // namespace tabletop::storage
