#include "scenarios/workloads/histogram.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tabletop::workloads {
namespace {

// There are 64 buckets for each power of two.
constexpr int kFineBits = 6;

size_t BucketOf(Duration latency) {
  const auto nanoseconds = static_cast<uint64_t>(latency.count());
  const int shift = std::max(0, static_cast<int>(std::bit_width(nanoseconds)) - kFineBits - 1);
  return (static_cast<size_t>(shift) << kFineBits) + (nanoseconds >> shift);
}

Duration MiddleOf(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kFineBits, 1) - 1;
  return Duration(((bucket - (shift << kFineBits)) << shift) + (size_t{1} << shift) / 2);
}

}  // namespace

void Histogram::Add(Duration latency) {
  const size_t bucket = BucketOf(latency);
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  longest_ = std::max(longest_, latency);
}

Duration Histogram::Percentile(int64_t percent) const {
  int64_t rank = (std::accumulate(buckets_.begin(), buckets_.end(), int64_t{0}) * percent + 99) / 100;
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    rank -= buckets_[bucket];
    if (rank <= 0) return std::min(MiddleOf(bucket), longest_);
  }
  return 0s;
}

}  // namespace tabletop::workloads
