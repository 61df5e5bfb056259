// Users' Lua, run on rows. A script starts afresh for each row, and can see nothing but that row. So what it makes of a
// row, what that costs and whether it fails are the same on every server and in every run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/model/row.h"
#include "engine/model/schema.h"
#include "engine/script/summary.h"

namespace tabletop::script {

inline constexpr ByteCount kMaxSourceSize = 32 * kKiB;
inline constexpr int64_t kMaxInstructions = 100'000'000;
inline constexpr ByteCount kMaxMemory = 128 * kMiB;
inline constexpr ByteCount kMaxInputSize = 32 * kMiB;     // Of a row.
inline constexpr ByteCount kMaxWordSize = 4 * kKiB;       // Of a tally's name or key, or a top's item.
inline constexpr int64_t kMaxPlaces = 1000;               // Of a top.
inline constexpr ByteCount kMaxSummarySize = 512 * kMiB;  // As Summary counts it.

struct Script {
  std::string source;
  // What one row may cost. Work inside a library call counts as instructions; garbage and output count as memory.
  int64_t instructions = 20'000'000;
  ByteCount memory = 64 * kMiB;
  TT_FIELDS(source, instructions, memory);
};

struct Output {
  std::vector<Row> rows;  // Those that it kept or made.
  Summary summary;
  TT_FIELDS(rows, summary);
};

struct Outcome {
  Output output;
  size_t rows_done = 0;
  // Why the next row failed, with the script's line: OUT_OF_RANGE past a limit, and otherwise INVALID_ARGUMENT. The
  // summary is then of no use.
  absl::Status failure;
};

// Runs the script on the first of `rows`, and on as many more as make a moderate amount of work and output. Any
// thread may call it. Given the table's schema, it is an error for the script to read a family which that lacks.
Outcome Run(const Script& script, std::span<const Row> rows, const Schema* schema = nullptr);

// INVALID_ARGUMENT if it does not compile, or passes a limit above.
inline absl::Status Validate(const Script& script) { return Run(script, {}).failure; }

}  // namespace tabletop::script
