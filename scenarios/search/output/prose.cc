#include "scenarios/search/output/prose.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/console/text.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::search {
namespace {

using Cells = std::vector<std::string>;

std::string Labelled(std::string_view label, std::string_view text) {
  return Paragraph(fmt::format("{:<11}", fmt::format("{}:", label)), text);
}

// The first `most` of them, and how many more there are.
std::string Some(std::vector<std::string> items, size_t most) {
  if (items.size() > most + 1) {
    const size_t others = items.size() - most;
    items.resize(most);
    items.push_back(Grouped(others) + " more");
  }
  return Listed(items);
}

std::string OneLine(std::string text) {
  constexpr size_t kLongest = 200;
  absl::RemoveExtraAsciiWhitespace(&text);
  std::ranges::replace(text, '\n', ' ');
  return Printable(text.size() > kLongest ? text.substr(0, kLongest) + "..." : text);
}

// The first of `rows` is the heading.
std::string Tabulate(const std::vector<Cells>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i)
      text += fmt::format("| {:<{}} ", i < row.size() ? row[i] : "", widths[i]);
    text += "|\n";
    if (&row != &rows.front()) continue;
    for (const size_t width : widths) text += fmt::format("| {:-<{}} ", "", width);
    text += "|\n";
  }
  return text;
}

std::string Amount(spec::Figure::Unit unit, double value) {
  using enum spec::Figure::Unit;
  if (value < 0) return "-" + Amount(unit, -value);
  if (unit == kSeconds) return Rounded(Scale(1s, value));
  if (unit == kShare) return fmt::format("{:.5g}%", std::round(value * 1e5) / 1e3);
  if (unit == kCount) return value < 100 ? fmt::format("{:.3g}", value) : Grouped(std::llround(value));
  for (const auto& [size, name] : {std::pair(kGiB, "GiB"), std::pair(kMiB, "MiB"), std::pair(kKiB, "KiB")}) {
    if (value >= size) return fmt::format("{:.1f}{}", value / size, name);
  }
  return fmt::format("{:.0f}B", value);
}

std::string Interval(spec::Figure::Unit unit, const Estimate& estimate) {
  if (!std::isfinite(estimate.high - estimate.low)) return Amount(unit, estimate.mean);
  return fmt::format("{} ({} to {})", Amount(unit, estimate.mean), Amount(unit, estimate.low),
                     Amount(unit, estimate.high));
}

// Grouped by check, each with the details of its first few seeds.
std::string TellFailures(const std::vector<Failure>& failures) {
  constexpr size_t kMostDetails = 3;
  constexpr size_t kMostSeeds = 12;
  std::map<std::string, std::vector<const Failure*>> by_check;
  for (const Failure& failure : failures) by_check[failure.check].push_back(&failure);
  std::string text;
  for (const auto& [check, group] : by_check) {
    std::vector<std::string> seeds;
    for (const Failure* failure : group) seeds.push_back(std::to_string(failure->seed));
    text +=
        Labelled("Failed", fmt::format("{}, in {}: {}", check, Counted(group.size(), "seed"), Some(seeds, kMostSeeds)));
    for (size_t i = 0; i < std::min(group.size(), kMostDetails); ++i) {
      text += fmt::format("  seed {}: {}\n", group[i]->seed, OneLine(group[i]->detail));
    }
  }
  return text;
}

std::string TellCounters(const std::map<std::string, int64_t>& counters) {
  std::vector<std::string> items;
  for (const spec::Figure& counter : spec::Counters()) {
    const auto found = counters.find(std::string(counter.name));
    if (found == counters.end() || found->second == 0) continue;
    items.push_back(fmt::format("{}={}", counter.name, Amount(counter.unit, found->second)));
  }
  return items.empty() ? "" : Labelled("Counters", fmt::to_string(fmt::join(items, " ")));
}

std::string TellProbes(const SweepSummary& summary) {
  constexpr size_t kMostProbes = 20;
  const std::vector<std::string> unreached = summary.UnreachedProbes();
  std::string text = fmt::format("reached {} of {}", summary.probes.size() - unreached.size(), summary.probes.size());
  if (!unreached.empty()) text += "; never " + Some(unreached, kMostProbes);
  return Labelled("Probes", text);
}

std::string InSeconds(Duration time) { return fmt::format("{:.1f}", Seconds(time)); }

}  // namespace

std::string TellSeed(const runner::Result& result) {
  const runner::Verdict* failed = result.FirstFailure();
  return fmt::format("seed {:<6} {:016x} {:>9} operations {:>4} faults  {}\n", result.seed, result.digest,
                     Grouped(result.operations()), result.strikes.size(),
                     failed != nullptr ? "FAIL " + failed->name : "pass");
}

std::string Tell(const SweepSummary& summary) {
  if (summary.seeds == 0) return "No seed was run.\n";
  std::string text =
      Labelled("Ran", fmt::format("{} in {}{}, {} of them twice", Counted(summary.seeds, "seed"), Rounded(summary.wall),
                                  summary.interrupted ? " until interrupted" : "", Grouped(summary.run_twice)));
  text += Labelled("Checked", fmt::format("{} through {}, in {} of simulated time",
                                          Counted(summary.operations, "operation"), Counted(summary.faults, "fault"),
                                          Rounded(Scale(1s, std::min(summary.simulated_seconds, Seconds(kForever))))));
  text +=
      Labelled("CPU", fmt::format("{} a seed; the slowest was seed {}, with {}", Rounded(summary.cpu / summary.seeds),
                                  summary.slowest_seed, Rounded(summary.slowest_cpu)));
  text += TellCounters(summary.counters) + TellProbes(summary) + TellFailures(summary.failures);
  return text + Labelled("Verdict", summary.failures.empty()
                                        ? "PASS: every check held under every seed"
                                        : fmt::format("FAIL: {} of {}", Grouped(summary.failures.size()),
                                                      Counted(summary.seeds, "seed")));
}

std::string Tell(const Size& size) {
  return fmt::format("{}, {}, {}, {}, {}", Counted(size.faults, "fault"), Counted(size.workloads, "workload"),
                     Counted(size.machines, "machine"), FormatDuration(size.duration), Counted(size.lines, "line"));
}

std::string Tell(const Shrunk& shrunk) {
  return Printable(spec::Format(shrunk.best.scenario)) + '\n' + Labelled("Before", Tell(shrunk.original)) +
         Labelled("After", Tell(SizeOf(shrunk.best.scenario))) +
         Labelled("Took", fmt::format("{} in {}{}", Counted(shrunk.runs, "run"), Rounded(shrunk.wall),
                                      shrunk.complete ? "" : "; shrinking it again may cut more")) +
         Labelled("Fails", Printable(shrunk.check + ": " + FindFailure(shrunk.best.result, shrunk.check)->detail));
}

std::string Tell(const Comparison& comparison, const std::array<std::string, 2>& names) {
  std::string text = Labelled("First", Printable(names[0])) + Labelled("Second", Printable(names[1]));
  text += Labelled("Ran",
                   fmt::format("{}{}; faults struck both at the same times in {}", Counted(comparison.seeds, "seed"),
                               comparison.interrupted ? " until interrupted" : "", Grouped(comparison.same_incidents)));
  if (!comparison.same_load) text += Labelled("Beware", "their workloads or durations differ");
  if (comparison.seeds > 0) {
    std::vector<Cells> rows = {{"mean (95% interval)", "first", "second", "second less first", "better"}};
    for (const Contrast& contrast : comparison.contrasts) {
      const spec::Figure::Unit unit = contrast.figure.unit;
      rows.push_back({std::string(contrast.figure.name), Interval(unit, contrast.sides[0]),
                      Interval(unit, contrast.sides[1]), Interval(unit, contrast.difference),
                      contrast.better ? std::string(kSideNames[*contrast.better]) : ""});
    }
    text += '\n' + Tabulate(rows);
  }
  for (size_t side = 0; side < names.size(); ++side) {
    if (comparison.failures[side].empty()) continue;
    text += fmt::format("\nWithin the fault budget, the {} failed:\n{}", kSideNames[side],
                        TellFailures(comparison.failures[side]));
  }
  return text;
}

std::string Tell(const std::vector<Catch>& catches) {
  constexpr Duration kQuick = 30s;
  std::vector<Cells> rows = {{"bug", "CPU s", "seeds", "check"}};
  int64_t found = 0;
  int64_t quick = 0;
  std::set<uint64_t> broken;
  for (const Catch& caught : catches) {
    Cells row = {caught.bug, InSeconds(caught.cpu), Grouped(caught.seeds),
                 caught.failure ? caught.failure->check : "NOT FOUND"};
    if (caught.shrunk) {
      const Size size = SizeOf(caught.shrunk->best.scenario);
      row.insert(row.end(), {Grouped(size.faults), Grouped(size.lines), InSeconds(caught.shrunk->wall)});
    }
    if (row.size() > rows.front().size()) rows.front().insert(rows.front().end(), {"faults left", "lines", "shrink s"});
    rows.push_back(std::move(row));
    found += caught.failure.has_value();
    quick += caught.failure && caught.cpu <= kQuick;
    broken.insert(caught.broken_seeds.begin(), caught.broken_seeds.end());
  }
  std::string text = Tabulate(rows) + '\n';
  text += Labelled("Found", fmt::format("{} of {}; {} within {} of CPU time", found, Counted(catches.size(), "bug"),
                                        quick, FormatDuration(kQuick)));
  if (broken.empty()) return text;
  return text +
         Labelled("Broken", fmt::format("with no bug planted, these seeds fail too: {}", fmt::join(broken, ", ")));
}

}  // namespace tabletop::search
