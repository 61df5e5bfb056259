// A Bloom filter on rows. All of a row's bits lie in one 32-byte bucket, so a probe costs one cache miss.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/runtime/hash.h"

namespace tabletop::storage {

inline uint64_t HashRow(std::string_view row) { return Checksum(row); }

// Takes 12 bits a row, and lets through under 1% of the rows that are absent.
std::string BuildFilter(std::span<const uint64_t> row_hashes);
bool FilterMayHold(std::string_view filter, uint64_t row_hash);

}  // namespace tabletop::storage
