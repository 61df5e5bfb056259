// The data model's limits. A request that passes one is refused whole.
#pragma once

#include <cstddef>

#include "engine/runtime/units.h"

namespace tabletop {

inline constexpr ByteCount kMaxRowKeySize = 64 * kKiB;
inline constexpr ByteCount kMaxQualifierSize = 16 * kKiB;
inline constexpr ByteCount kMaxValueSize = 100 * kMiB;
inline constexpr ByteCount kMaxChangeSize = 256 * kMiB;  // All the qualifiers and values in one list of mutations.
inline constexpr size_t kMaxMutations = 100'000;         // In one list.
inline constexpr ByteCount kMaxRowSize = 256 * kMiB;     // To be read in one piece. A stream has no limit.
inline constexpr size_t kMaxRowSetSize = 262'144;        // Keys and ranges.
inline constexpr Duration kTokenLife = 15min;            // How long a change's token is remembered.
inline constexpr size_t kMaxTokens = 250'000;            // In a tablet. Changes with new ones then have to wait.

inline constexpr size_t kMaxFamilies = 100;
inline constexpr size_t kMaxFamilyNameSize = 64;  // And a locality group's.
inline constexpr size_t kMaxRuleParts = 250;
inline constexpr size_t kMaxGroups = 16;
inline constexpr ByteCount kMaxBlockSize = 64 * kMiB;

inline constexpr ByteCount kMaxFilterSize = 20 * kKiB;  // Its patterns, names, bounds and labels, and 2 for each part.
inline constexpr size_t kMaxFilterDepth = 20;           // Chains, interleaves and conditions, one inside another.
inline constexpr size_t kMaxFilterCopies = 65'536;      // That its interleaves could make of one cell.
inline constexpr size_t kMaxFilterWork = 524'288;       // Its parts, each counted for every copy that could reach it.
inline constexpr size_t kMaxLabelSize = 15;

}  // namespace tabletop
