// Measures the search itself: how soon it finds a planted bug, and how far it shrinks the failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/search/shrink.h"
#include "scenarios/search/sweep.h"

namespace tabletop::search {

struct Catch {
  std::string bug;
  uint64_t seeds = 0;
  Duration cpu{};                  // Of those seeds.
  std::optional<Failure> failure;  // None if the bug got away.
  std::optional<Shrunk> shrunk;
  std::vector<uint64_t> broken_seeds;  // They fail without the bug too, so they do not count as finding it.
};

struct HuntOptions {
  Seeds seeds;
  Duration cpu_limit = 10min;
  std::optional<ShrinkOptions> shrink;
  std::string directory;  // Gets BUG.toml, unless it is empty.
  // Called after each seed.
  std::function<void(const Catch&)> progress;
};

// Sweeps `outline` with `bug` planted until a seed fails that passes without it.
absl::StatusOr<Catch> Hunt(Lab& lab, spec::Scenario outline, std::string_view bug, const HuntOptions& options);

}  // namespace tabletop::search
