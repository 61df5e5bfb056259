#include "engine/runtime/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tabletop {

// The seed is mixed in afterwards: a seeded XXH3 would derive a new secret for every long input.
uint64_t Checksum(std::string_view bytes, uint64_t seed) { return Mix(seed, XXH3_64bits(bytes.data(), bytes.size())); }

}  // namespace tabletop
