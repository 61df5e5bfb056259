#include "engine/script/script.h"

#include <fmt/core.h>

#include "engine/script/sandbox.h"

namespace tabletop::script {
namespace {

// A run begins no more rows once it has reached any of these.
constexpr int64_t kRunInstructions = 4'000'000;
constexpr ByteCount kRunRowBytes = kMiB;
constexpr ByteCount kRunSummarySize = 16 * kMiB;

absl::Status CheckLimits(const Script& script) {
  if (script.instructions > 0 && script.instructions <= kMaxInstructions && script.memory <= kMaxMemory) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("a script may be allowed from 1 to {} instructions, and up to {} of memory", kMaxInstructions,
                  FormatBytes(kMaxMemory)));
}

absl::Status RunRows(Sandbox& sandbox, std::span<const Row> rows, Outcome& outcome) {
  Visit& visit = sandbox.visit();
  int64_t work = 0;
  ByteCount row_bytes = 0;
  for (const Row& row : rows) {
    RETURN_IF_ERROR(sandbox.RunOn(row));
    ++outcome.rows_done;
    work += sandbox.work();
    if (!visit.cells.empty())
      row_bytes += outcome.output.rows.emplace_back(Row{row.key, std::move(visit.cells)}).Size();
    if (work >= kRunInstructions || row_bytes >= kRunRowBytes || visit.summary_size >= kRunSummarySize) break;
  }
  outcome.output.summary = std::move(visit.summary);
  return absl::OkStatus();
}

}  // namespace

Outcome Run(const Script& script, std::span<const Row> rows, const Schema* schema) {
  Sandbox sandbox(script);
  sandbox.visit().schema = schema;
  Outcome outcome{.failure = CheckLimits(script)};
  if (outcome.failure.ok()) outcome.failure = sandbox.Compile();
  if (outcome.failure.ok()) outcome.failure = RunRows(sandbox, rows, outcome);
  return outcome;
}

}  // namespace tabletop::script
