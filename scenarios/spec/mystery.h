// For assignments: where a bug is named, "mystery:NUMBER" stands for the one that a student's number picks. A scenario
// keeps that spelling, so nothing that is printed or saved gives the bug away.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::spec {

inline constexpr std::string_view kMysteryPrefix = "mystery:";

// OK for the name of a planted bug, and for a mystery.
absl::Status CheckBug(std::string_view bug);
// The name of the bug to plant. Any other text than a mystery stands for itself.
std::string Unmask(std::string_view bug);

}  // namespace tabletop::spec
