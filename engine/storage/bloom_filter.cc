#include "engine/storage/bloom_filter.h"

#include <array>
#include <cstddef>

#include "engine/runtime/codec.h"

namespace tabletop::storage {
namespace {

constexpr size_t kBitsPerRow = 12;
constexpr size_t kLanes = 8;  // A row sets one bit in each 32-bit lane of its bucket.
constexpr size_t kBucketBits = kLanes * 32;

using Bucket = std::array<uint32_t, kLanes>;

// The top 24 bits weigh most in the choice of a bucket, and the low 40 choose the bits within it.
size_t BucketOffset(std::string_view filter, uint64_t hash) {
  return static_cast<size_t>((static_cast<__uint128_t>(hash) * (filter.size() / sizeof(Bucket))) >> 64) *
         sizeof(Bucket);
}

uint32_t LaneBit(uint64_t hash, size_t lane) { return uint32_t{1} << (hash >> (5 * lane) & 31); }

}  // namespace

std::string BuildFilter(std::span<const uint64_t> row_hashes) {
  const size_t buckets = (row_hashes.size() * kBitsPerRow + kBucketBits - 1) / kBucketBits;
  std::string filter(buckets * kBucketBits / 8, '\0');
  for (const uint64_t hash : row_hashes) {
    const size_t offset = BucketOffset(filter, hash);
    auto bucket = LoadFixed<Bucket>(filter, offset);
    for (size_t lane = 0; lane < kLanes; ++lane) bucket[lane] |= LaneBit(hash, lane);
    StoreFixed(&filter[offset], bucket);
  }
  return filter;
}

bool FilterMayHold(std::string_view filter, uint64_t row_hash) {
  if (filter.size() < sizeof(Bucket)) return false;
  const auto bucket = LoadFixed<Bucket>(filter, BucketOffset(filter, row_hash));
  uint32_t missing = 0;  // Stopping at the first would be a branch that nothing can predict.
  for (size_t lane = 0; lane < kLanes; ++lane) missing |= LaneBit(row_hash, lane) & ~bucket[lane];
  return missing == 0;
}

}  // namespace tabletop::storage
