#include "scenarios/spec/scenario.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "scenarios/spec/mystery.h"
#include "scenarios/spec/needs.h"
#include "scenarios/steps/verbs.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::spec {
namespace {

// A chunk has three replicas, each on a machine of its own.
constexpr int64_t kMinMachines = 3;

template <typename... Arguments>
Problem Blame(std::string key, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return {std::move(key), fmt::format(format, std::forward<Arguments>(arguments)...)};
}

std::optional<Problem> ReviewSeats(const Cluster& cluster, const SeatKey& role) {
  const std::vector<sim::MachineIndex>& listed = cluster.seats.*role.machines;
  const std::string key = fmt::format("cluster.{}", role.name);
  if (listed.empty() && cluster.machines() < role.usual_count) {
    return Blame("cluster", "too few machines: the {} needs {}, one for each replica, and the cluster has {}",
                 role.holder, role.usual_count, cluster.machines());
  }
  if (listed.size() > kMaxSeats) {
    return Blame(key, "{} lists {} machines; the limit is {}", role.name, listed.size(), kMaxSeats);
  }
  for (const sim::MachineIndex machine : listed) {
    if (machine >= cluster.machines()) {
      return Blame(key, "{}: machine {} does not exist; they are numbered from 0 to {}", role.name, machine,
                   cluster.machines() - 1);
    }
    if (std::ranges::count(listed, machine) > 1) return Blame(key, "{} lists machine {} twice", role.name, machine);
  }
  return std::nullopt;
}

std::optional<Problem> ReviewCluster(const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  for (const std::vector<uint32_t>& sizes : cluster.racks) {
    if (sizes.empty() || std::ranges::count(sizes, 0) > 0) {
      return Blame("cluster.racks", "racks: each PDU needs a rack, and each rack a machine");
    }
  }
  if (cluster.sites == 2 && !cluster.has_tables()) {
    return Blame("cluster.sites", "two sites share only tables, which services = {:?} leaves out", cluster.services);
  }
  if (cluster.machines() > kMaxMachines) {
    return Blame("cluster", "the cluster has {} machines; the limit is {}", cluster.machines(), kMaxMachines);
  }
  if (cluster.tablet_servers > cluster.machines()) {
    return Blame("cluster.tablet_servers", "{} tablet servers need as many machines, and the cluster has {}",
                 cluster.tablet_servers, cluster.machines());
  }
  for (const SeatKey& role : kSeatKeys) {
    if (auto problem = ReviewSeats(cluster, role)) return problem;
  }
  if (cluster.machines() < kMinMachines) {
    return Blame("cluster", "too few machines: a chunk needs {}, one for each replica, and the cluster has {}",
                 kMinMachines, cluster.machines());
  }
  return std::nullopt;
}

std::optional<Problem> ReviewWorkloads(const Scenario& scenario) {
  if (scenario.workloads.size() > kMaxWorkloads) {
    return Blame(fmt::format("workload.{}", kMaxWorkloads), "there are {} workloads; the limit is {}",
                 scenario.workloads.size(), kMaxWorkloads);
  }
  int64_t clients = 0;
  int64_t rows = 0;
  ByteCount preload = 0;
  for (size_t i = 0; i < scenario.workloads.size(); ++i) {
    const Workload& workload = scenario.workloads[i];
    const auto key = [i](std::string_view name) { return fmt::format("workload.{}.{}", i, name); };
    if (const absl::Status status = workload->Validate(); !status.ok()) {
      const std::string_view message = MessageOf(status);
      return Blame(key(message.substr(0, message.find_first_of(": "))), "{}", message);
    }
    if (workload->kind() == workloads::Replicated::kKind &&
        static_cast<const workloads::Replicated*>(workload.get())->pair_at > scenario.duration) {
      return Blame(key("pair_at"), "replication would start after the run ends; move it, or raise duration");
    }
    clients += workload->options.clients;
    rows += workload->options.rows;
    if (clients > kMaxClients) {
      return Blame(key("clients"), "that makes {} clients in all; the limit is {}", clients, kMaxClients);
    }
    if (rows > kMaxRows) return Blame(key("rows"), "that makes {} rows in all; the limit is {}", rows, kMaxRows);
    if (workload->options.preload) preload += workload->options.rows * workload->options.value_size;
    if (preload > kMaxPreload) {
      return Blame(key("preload"), "that makes {} of values to preload in all; the limit is {}", FormatBytes(preload),
                   FormatBytes(kMaxPreload));
    }
  }
  return std::nullopt;
}

std::optional<Problem> ReviewFaults(const Scenario& scenario) {
  if (scenario.faults.size() > kMaxFaults) {
    return Blame(fmt::format("fault.{}", kMaxFaults), "there are {} faults; the limit is {}", scenario.faults.size(),
                 kMaxFaults);
  }
  const sim::Topology topology = scenario.cluster.topology();
  int64_t arrivals = 0;
  for (size_t i = 0; i < scenario.faults.size(); ++i) {
    faults::Fault fault = scenario.faults[i];
    const auto key = [i](std::string_view name) { return fmt::format("fault.{}.{}", i, name); };
    const bool on_link = fault.target.Has(faults::Target::Form::kLink) || fault.peer.Has(faults::Target::Form::kLink);
    if (on_link && (scenario.cluster.sites == 1 || fault.site != 0)) {
      return Blame(key("target"), "a fault on the link needs `sites = 2` under [cluster], and no `site` of its own");
    }
    if (scenario.cluster.sites == 2) fault.site = 0;
    if (const auto objection = fault.Review(topology)) return Blame(key(objection->key), "{}", objection->reason);
    if (fault.at.least >= scenario.duration) {
      if (scenario.session) continue;
      return Blame(key("at"), "a fault at {} would never strike, as the run ends at {}; move it, or raise duration",
                   FormatDuration(fault.at.least), FormatDuration(scenario.duration));
    }
    if (fault.every)
      arrivals += std::min((scenario.duration - fault.at.least) / *fault.every, fault.times.value_or(INT64_MAX));
    if (arrivals > kMaxArrivals) {
      return Blame(key("every"), "that makes about {} arrivals of faults in all; the limit is {}", arrivals,
                   kMaxArrivals);
    }
  }
  return std::nullopt;
}

std::optional<Problem> ReviewSteps(const Scenario& scenario) {
  if (scenario.steps.empty()) return std::nullopt;
  steps::Known known = KnownAtStart(scenario);
  for (size_t i = 0; i < scenario.steps.size(); ++i) {
    const steps::Step& step = scenario.steps[i];
    if (step.at > scenario.duration) {
      return Blame(fmt::format("step.{}.at", i),
                   "a step at {} comes after the run ends at {}; move it, or raise duration", FormatDuration(step.at),
                   FormatDuration(scenario.duration));
    }
    const absl::Status status = steps::ReadStep(step.command, known).status();
    if (!status.ok()) return Blame(fmt::format("step.{}.do", i), "{}", MessageOf(status));
  }
  return std::nullopt;
}

std::optional<Problem> ReviewExpectations(const Scenario& scenario) {
  if (scenario.expect.writes_from < scenario.duration) return std::nullopt;
  return Blame("expect.writes_from", "no write starts from {} on, as the run ends at {}; move it, or raise duration",
               FormatDuration(scenario.expect.writes_from), FormatDuration(scenario.duration));
}

std::optional<Problem> ReviewSite(SiteKind kind, std::string_view noun, std::string_view name, std::string key) {
  const std::vector<std::string_view>& declared = DeclaredSites(kind);
  if (std::ranges::binary_search(declared, name)) return std::nullopt;
  return Blame(std::move(key), "unknown {} {:?}{}", noun, name, Suggest(name, declared));
}

std::optional<Problem> ReviewSites(const Scenario& scenario) {
  if (!scenario.bug.empty()) {
    const absl::Status status = CheckBug(scenario.bug);
    if (!status.ok()) return Blame("bug", "{}", MessageOf(status));
  }
  for (const auto& [nudge, rate] : scenario.nudges) {
    if (auto problem = ReviewSite(SiteKind::kNudge, "nudge", nudge, "nudges." + nudge)) return problem;
  }
  for (const std::string& probe : scenario.expect.probes) {
    if (auto problem = ReviewSite(SiteKind::kProbe, "probe", probe, "expect.probes")) return problem;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Setting> RandomParts::List() {
  return {{"cluster", &cluster},
          {"settings", &settings},
          {"workloads", &workloads},
          {"faults", &faults},
          {"nudges", &nudges}};
}

std::optional<Problem> FindProblem(const Scenario& scenario) {
  for (const auto review :
       {ReviewCluster, ReviewWorkloads, ReviewFaults, FindUnmetNeed, ReviewSteps, ReviewExpectations, ReviewSites}) {
    if (auto problem = review(scenario)) return problem;
  }
  return std::nullopt;
}

steps::Known KnownAtStart(const Scenario& scenario) {
  steps::Known known{scenario.cluster.topology(), scenario.cluster.running(), {}, scenario.faults};
  faults::NameFaults(known.faults);
  workloads::TableNamer namer;
  for (const Workload& workload : scenario.workloads) {
    if (workload->service() != faults::Service::kTables) continue;
    steps::Table table{.name = namer.Next(*workload.get()), .of_workload = true};
    for (const Family& family : workload->Families()) table.families.push_back(family.name);
    known.tables.emplace(table.name, table);
  }
  return known;
}

}  // namespace tabletop::spec
