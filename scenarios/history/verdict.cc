#include "scenarios/history/verdict.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/runtime/describe.h"
#include "scenarios/history/blame.h"
#include "scenarios/history/record_log.h"
#include "scenarios/history/timeline.h"

namespace tabletop::history {
namespace {

// Unknown outcomes whose values nobody ever sees or expects differ in nothing that matters. Giving them all the same
// value lets the search count them rather than choose among them.
void MergeUnseenValues(std::vector<Step>& steps) {
  absl::flat_hash_set<Token> wanted;
  for (const Step& step : steps) {
    if (step.operation.IsDerived()) return;
    if (!step.effect.blind()) wanted.insert(step.effect.wanted);
  }
  const Step* first = nullptr;
  for (Step& step : steps) {
    if (step.known() || wanted.contains(step.effect.written)) continue;
    if (first == nullptr) first = &step;
    step.operation.value = first->operation.value;
    step.effect.written = first->effect.written;
  }
}

std::optional<Violation> Follow(const std::vector<Step>& steps, Bounds bounds) {
  Timeline timeline(bounds);
  for (const Step& step : steps) {
    if (std::optional<Violation> violation = timeline.Advance(step.operation.start)) return violation;
    timeline.Add(step.operation);
  }
  return timeline.Advance(Duration::max());
}

// A file can be read again, so quick searches that usually decide go before the widest.
std::optional<Violation> Decide(const std::vector<Step>& steps) {
  std::optional<Violation> violation;
  for (const size_t width : {size_t{8}, size_t{32}, size_t{256}, Bounds().width}) {
    violation = Follow(steps, {.width = width});
    if (!violation || violation->proven) break;
    std::optional<Violation> plain = Follow(steps, {.width = width, .lenient = true});
    if (plain && plain->proven) return plain;
  }
  return violation;
}

std::optional<Violation> CheckRow(std::vector<Step> steps) {
  MergeUnseenValues(steps);
  std::optional<Violation> violation = Decide(steps);
  if (violation) {
    // The search remembers only its last few operations, but here all are at hand.
    std::vector<const Step*> all;
    all.reserve(steps.size());
    for (const Step& step : steps) all.push_back(&step);
    violation->operations = Blame(Step(violation->culprit), all);
  }
  return violation;
}

std::optional<Violation> CheckRecords(std::vector<Operation> operations) {
  std::ranges::sort(operations, {},
                    [](const Operation& one) { return std::tie(one.end, one.from, one.start, one.line); });
  RecordLog log;
  for (const Operation& operation : operations) {
    if (std::string amiss = log.Add(operation); !amiss.empty()) {
      return Violation{.culprit = operation, .operations = {operation}, .reason = std::move(amiss)};
    }
  }
  std::string amiss = log.Conclude();
  if (amiss.empty()) return std::nullopt;
  return Violation{.culprit = operations.back(), .reason = std::move(amiss)};
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void Verdict::Add(Violation violation) {
  ++bad_rows;
  if (violations.size() < kMaxViolations) violations.push_back(std::move(violation));
}

std::string Verdict::Explain() const {
  if (linearizable())
    return fmt::format("linearizable: {} on {}", Counted(operations, "operation"), Counted(rows, "row"));
  const bool proven = std::ranges::any_of(violations, &Violation::proven);
  std::string text =
      fmt::format("{}: {} of {}", proven ? "not linearizable" : "undecided", bad_rows, Counted(rows, "row"));
  for (const Violation& violation : violations) {
    text += fmt::format("\nrow {}: {}", Quote(violation.culprit.row),
                        !violation.reason.empty() ? violation.reason
                        : violation.proven        ? "these operations cannot be ordered"
                                           : "cannot decide: the search reached its bound, with no order for these");
    const std::string culprit = Summarize(violation.culprit);
    for (const Operation& operation : violation.operations) {
      const std::string line = Summarize(operation);
      text += fmt::format("\n  {}{}", line, line == culprit ? "  <- fits nowhere" : "");
    }
  }
  if (bad_rows > std::ssize(violations)) text += fmt::format("\nand {} more", bad_rows - std::ssize(violations));
  return text;
}

Verdict CheckHistory(std::vector<Operation> operations) {
  std::map<std::string, std::vector<std::pair<Duration, size_t>>> rows;  // Each operation's start and index.
  for (size_t i = 0; i < operations.size(); ++i) rows[operations[i].row].emplace_back(operations[i].start, i);
  Verdict verdict{.operations = std::ssize(operations), .rows = std::ssize(rows)};
  for (auto& [row, own] : rows) {
    std::ranges::sort(own);
    std::vector<Step> steps;
    std::vector<Operation> on_records;
    for (const auto& [start, i] : own) {
      if (operations[i].IsOnRecords()) {
        on_records.push_back(std::move(operations[i]));
      } else if (Matters(operations[i])) {
        steps.emplace_back(std::move(operations[i]));
      }
    }
    std::optional<Violation> violation = CheckRow(std::move(steps));
    if (!violation) violation = CheckRecords(std::move(on_records));
    if (violation) verdict.Add(*std::move(violation));
  }
  return verdict;
}

}  // namespace tabletop::history
