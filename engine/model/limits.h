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
inline constexpr size_t kMaxFamilies = 100;
inline constexpr size_t kMaxFamilyNameSize = 64;

}  // namespace tabletop
