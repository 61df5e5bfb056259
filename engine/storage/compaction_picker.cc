#include "engine/storage/compaction_picker.h"

#include <algorithm>
#include <numeric>

namespace tabletop::storage {
namespace {

constexpr uint64_t kFewTombstones = 1000;

ByteCount RunBytes(std::span<const ByteCount> run) { return std::accumulate(run.begin(), run.end(), ByteCount{0}); }

// Each time that a byte is rewritten, its file grows by a factor, so it is rewritten a logarithmic number of times.
bool GrowsEnough(std::span<const ByteCount> run, const Settings& settings) {
  return static_cast<double>(RunBytes(run)) >= settings.compaction_growth * static_cast<double>(std::ranges::max(run));
}

// The smallest of the runs of `count` that are `eligible`, and of equals the newest.
std::optional<SstableRun> CheapestRun(std::span<const ByteCount> sizes, size_t count, auto eligible) {
  std::optional<SstableRun> best;
  ByteCount best_bytes = UINT64_MAX;
  for (size_t first = 0; first + count <= sizes.size(); ++first) {
    const auto run = sizes.subspan(first, count);
    if (RunBytes(run) > best_bytes || !eligible(run)) continue;
    best = {first, count};
    best_bytes = RunBytes(run);
  }
  return best;
}

}  // namespace

// A share of the cells, so that the rewriting is in step with the deletes.
bool IsClogged(uint64_t cells, uint64_t tombstones) { return tombstones >= kFewTombstones && 2 * tombstones >= cells; }

std::optional<SstableRun> PickCompaction(std::span<const ByteCount> sizes, Compaction kind, const Settings& settings) {
  if (sizes.empty()) return std::nullopt;
  if (kind == Compaction::kMajor) return SstableRun{0, sizes.size()};

  const auto grows_enough = [&](std::span<const ByteCount> run) { return GrowsEnough(run, settings); };
  for (size_t count = sizes.size(); count >= static_cast<size_t>(settings.compaction_min_files); --count) {
    if (const auto run = CheapestRun(sizes, count, grows_enough)) return run;
  }
  const auto max_files = static_cast<size_t>(settings.compaction_max_files);
  if (sizes.size() <= max_files) return std::nullopt;
  return CheapestRun(sizes, sizes.size() - max_files + 1, [](auto) { return true; });
}

}  // namespace tabletop::storage
