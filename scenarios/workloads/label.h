// A stored value is a short label, which histories follow, and filler that derives from it. So a history stays small
// whatever the size of its values, and yet every byte that is read is checked.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/status.h"
#include "engine/runtime/units.h"

namespace tabletop::workloads {

// The label, which has no ':', filled out to `size` if it is shorter. The filler compresses to about half.
std::string Fill(std::string_view label, ByteCount size);

// The label of a value that Fill made with this size; an error for any other value.
absl::StatusOr<std::string> LabelOf(std::string_view value, ByteCount size);

}  // namespace tabletop::workloads
