// Operations on rows that have the one default column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/workloads/actor.h"

namespace tabletop::workloads {

// The row's cell; null if it does not exist, and an error if it has any other.
absl::StatusOr<const Cell*> OnlyCell(const Row& row);

// An error that starts with `problem` and names the first difference, if there is one.
absl::Status ExpectCells(const std::vector<Cell>& found, const std::vector<Cell>& wanted, std::string_view problem);

std::vector<Mutation> SetTo(std::string bytes);
// One of the ways to remove the cell, at random: each leaves a different tombstone.
std::vector<Mutation> Removal(Random& random);

// Whether the actor's next change is to be a delete, by the key `deletes`.
bool WantsDelete(Actor& actor);
// Stores a new label.
Task<> WriteCell(Actor& actor, int64_t row);
Task<> DeleteCell(Actor& actor, int64_t row);
Task<> WriteOrDeleteCell(Actor& actor, int64_t row);

}  // namespace tabletop::workloads
