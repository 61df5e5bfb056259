// From a Scenario to text.
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/document/document.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::spec {
namespace {

std::string Line(std::string_view key, std::string_view value) { return fmt::format("{} = {}\n", key, value); }

// Nothing if the table would be empty.
std::string Table(std::string_view header, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n{}", header, lines);
}

// Text without quotes, where that reads back as the same text.
std::string Literal(const std::string& text) {
  const double number = std::strtod(text.c_str(), nullptr);
  const bool bare = text == "true" || text == "false" || (std::abs(number) < 1e15 && fmt::to_string(number) == text);
  return bare ? text : document::QuoteToml(text);
}

std::string QuotedList(std::vector<std::string> items) {
  for (std::string& item : items) item = document::QuoteToml(item);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

// Those of `keys` that differ from their defaults, or that are pinned under `prefix`.
std::string Changes(const std::vector<Setting>& keys, const std::vector<Setting>& defaults, std::string_view prefix,
                    const Scenario& scenario) {
  std::string lines;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string value = keys[i].Format();
    if (value != defaults[i].Format() || scenario.pinned.contains(fmt::format("{}.{}", prefix, keys[i].name))) {
      lines += Line(keys[i].name, Literal(value));
    }
  }
  return lines;
}

std::string FormatHead(Scenario& scenario) {
  std::string lines;
  if (!scenario.description.empty()) lines += Line("description", document::QuoteToml(scenario.description));
  if (!scenario.random.any() || scenario.pinned.contains("duration") || scenario.duration != Scenario().duration) {
    lines += Line("duration", document::QuoteToml(FormatDuration(scenario.duration)));
  }
  const std::string seed = std::to_string(scenario.seed);
  lines += Line("seed", scenario.seed <= INT64_MAX ? seed : document::QuoteToml(seed));  // TOML's integers are signed.
  if (!scenario.bug.empty()) lines += Line("bug", document::QuoteToml(scenario.bug));
  if (scenario.session) lines += Line("session", "true");

  std::vector<std::string> random;
  for (const Setting& part : scenario.random.List()) {
    if (*std::get<bool*>(part.slot)) random.emplace_back(part.name);
  }
  if (!random.empty()) lines += Line("random", QuotedList(random));
  return lines;
}

std::string FormatCluster(Scenario& scenario) {
  Cluster& cluster = scenario.cluster;
  Cluster defaults{.hardware = sim::ProfileNamed(cluster.profile)};
  std::string lines;
  if (!cluster.racks.empty()) {
    lines = Line("racks", fmt::format("{}", cluster.racks));
    // They replace these.
    cluster.pdus = defaults.pdus;
    cluster.racks_per_pdu = defaults.racks_per_pdu;
    cluster.machines_per_rack = defaults.machines_per_rack;
  }
  lines += Changes(cluster.List(), defaults.List(), "cluster", scenario);
  for (const SeatKey& role : kSeatKeys) {
    const std::vector<sim::MachineIndex>& machines = cluster.seats.*role.machines;
    if (!machines.empty()) lines += Line(role.name, fmt::format("{}", machines));
  }
  return lines;
}

std::string FormatNudges(const Scenario& scenario) {
  std::string lines;
  for (const auto& [name, rate] : scenario.nudges) lines += Line(document::QuoteToml(name), fmt::to_string(rate));
  return lines;
}

std::string FormatWorkload(Workload& workload, const Scenario& scenario) {
  const std::unique_ptr<workloads::Workload> defaults = *workloads::Make(workload->kind());
  return Line("kind", document::QuoteToml(workload->kind())) +
         Changes(workload->List(), defaults->List(), "workload", scenario);
}

std::string FormatFault(const faults::Fault& fault) {
  std::string lines;
  for (const faults::Fault::Entry& entry : fault.Entries()) {
    if (HoldsTargets(entry.key) && entry.value.find(',') != std::string::npos) {
      lines += Line(entry.key, QuotedList(absl::StrSplit(entry.value, absl::ByAnyChar(", "), absl::SkipEmpty())));
    } else {
      lines += Line(entry.key, entry.quoted ? document::QuoteToml(entry.value) : entry.value);
    }
  }
  return lines;
}

std::string FormatStep(const steps::Step& step) {
  return Line("at", document::QuoteToml(FormatDuration(step.at))) + Line("do", document::QuoteToml(step.command)) +
         (step.gives ? Line("gives", document::QuoteToml(*step.gives)) : "");
}

std::string FormatExpectations(const Expectations& expect) {
  std::string lines;
  if (expect.writes_from > 0s) lines += Line("writes_from", document::QuoteToml(FormatDuration(expect.writes_from)));
  for (const Bound& bound : expect.bounds) {
    lines += Line(bound.key(), Literal(FormatFigure(FindFigure(bound.figure)->unit, bound.value)));
  }
  if (!expect.probes.empty()) lines += Line("probes", QuotedList(expect.probes));
  return lines;
}

}  // namespace

std::string Format(Scenario scenario) {
  roles::Settings default_settings;
  std::string text = FormatHead(scenario);
  text += Table("[cluster]", FormatCluster(scenario));
  text += Table("[settings]", Changes(scenario.settings.List(), default_settings.List(), "settings", scenario));
  text += Table("[nudges]", FormatNudges(scenario));
  for (Workload& workload : scenario.workloads) text += Table("[[workload]]", FormatWorkload(workload, scenario));
  for (const faults::Fault& fault : scenario.faults) text += Table("[[fault]]", FormatFault(fault));
  for (const steps::Step& step : scenario.steps) text += Table("[[step]]", FormatStep(step));
  return text + Table("[expect]", FormatExpectations(scenario.expect));
}

}  // namespace tabletop::spec
