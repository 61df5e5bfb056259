#include "scenarios/cli/trace_arguments.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/overloaded.h"
#include "engine/runtime/setting.h"

namespace tabletop::cli {
namespace {

bool WasGiven(const Argument& argument) {
  return std::visit(
      Overloaded{[](bool* flag) { return *flag; }, [](std::optional<std::string>* value) { return value->has_value(); },
                 [](auto* values) { return !values->empty(); }},
      argument.slot);
}

std::vector<std::string> SplitAtCommas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const absl::string_view item : absl::StrSplit(list, ',')) items.emplace_back(absl::StripAsciiWhitespace(item));
  }
  return items;
}

absl::StatusOr<Time> ParseTraceTime(std::string_view option, const std::optional<std::string>& text, Time absent) {
  if (!text) return absent;
  const absl::StatusOr<Duration> time = ParseDuration(*text);
  if (time.ok()) return Time(*time);
  return absl::InvalidArgumentError(fmt::format("{}: {}", option, MessageOf(time.status())));
}

// A message's name has a capital letter, and an event's has none.
bool IsKindOfMessage(const std::string& kind) {
  return kind.starts_with("message") || std::ranges::any_of(kind, absl::ascii_isupper);
}

}  // namespace

void TracePlan::Attach(runner::Trace& trace, runner::Options& options) const {
  options.observers.push_back(&trace);
  if (messages) options.message_observer = &trace;
  if (operations) options.sinks.push_back(&trace);
}

std::vector<Argument> TraceArguments::Arguments() {
  return {{"--trace-format FORMAT", &format_, "jsonl, or chrome for Perfetto"},
          {"--trace-messages", &messages_, "Add every message to the trace"},
          {"--trace-operations", &operations_, "Add every operation to the trace"},
          {"--trace-node NODE", &nodes_, "Trace only this machine or process: machine-3, master, machine-3:lock"},
          {"--trace-kind KIND", &kinds_, "Trace only this kind: fault, tablet.serving, tablet.Mutate"},
          {"--trace-row TABLE/KEY", &rows_, "Trace only what touches this row, its tablet or its log"},
          {"--trace-from TIME", &from_, "Trace from this long after power-on"},
          {"--trace-to TIME", &to_, "Trace until this long after power-on"}};
}

absl::StatusOr<TracePlan> TraceArguments::Plan(bool tracing) {
  for (const Argument& argument : Arguments()) {
    if (tracing || !WasGiven(argument)) continue;
    return absl::InvalidArgumentError(
        fmt::format("{} needs --trace FILE", argument.usage.substr(0, argument.usage.find(' '))));
  }
  TracePlan plan{{SplitAtCommas(nodes_), SplitAtCommas(kinds_)}};
  runner::TraceFilter& filter = plan.filter;
  for (const std::string& row : rows_) filter.rows.push_back(runner::RowName::Parse(row));
  ASSIGN_OR_RETURN(filter.from, ParseTraceTime("--trace-from", from_, filter.from));
  ASSIGN_OR_RETURN(filter.to, ParseTraceTime("--trace-to", to_, filter.to));
  if (filter.to < filter.from) return absl::InvalidArgumentError("--trace-to is earlier than the trace's start");

  if (format_ == "chrome") {
    plan.format = runner::TraceFormat::kChrome;
  } else if (format_ && format_ != "jsonl") {
    return absl::InvalidArgumentError(
        fmt::format("--trace-format: unknown format {}{}", Quote(*format_), Suggest(*format_, {"jsonl", "chrome"})));
  }
  plan.messages = messages_ || std::ranges::any_of(filter.kinds, IsKindOfMessage);
  plan.operations = operations_ || !rows_.empty() || std::ranges::count(filter.kinds, "operation") > 0;
  return plan;
}

}  // namespace tabletop::cli
