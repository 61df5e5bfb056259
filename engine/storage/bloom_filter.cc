#include "engine/storage/bloom_filter.h"

#include <cstddef>

namespace tabletop::storage {
namespace {

constexpr size_t kBitsPerRow = 12;
constexpr size_t kLanes = 8;  // A row sets one bit in each 32-bit lane of its bucket.
constexpr size_t kBucketBits = kLanes * 32;

// The top 24 bits weigh most in the choice of a bucket, and the low 40 choose the bits within it.
size_t FilterBit(std::string_view filter, uint64_t hash, size_t lane) {
  const auto bucket = static_cast<size_t>((static_cast<__uint128_t>(hash) * (filter.size() * 8 / kBucketBits)) >> 64);
  return bucket * kBucketBits + lane * 32 + (hash >> (5 * lane) & 31);
}

}  // namespace

std::string BuildFilter(std::span<const uint64_t> row_hashes) {
  const size_t buckets = (row_hashes.size() * kBitsPerRow + kBucketBits - 1) / kBucketBits;
  std::string filter(buckets * kBucketBits / 8, '\0');
  for (const uint64_t hash : row_hashes) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const size_t bit = FilterBit(filter, hash, lane);
      filter[bit / 8] = static_cast<char>(filter[bit / 8] | 1 << bit % 8);
    }
  }
  return filter;
}

bool FilterMayHold(std::string_view filter, uint64_t row_hash) {
  if (filter.size() * 8 < kBucketBits) return false;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const size_t bit = FilterBit(filter, row_hash, lane);
    if ((filter[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

}  // namespace tabletop::storage
