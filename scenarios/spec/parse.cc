// From a document to a Scenario.
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/document/keys.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::spec {
namespace {

using document::Names;
using document::Node;

absl::StatusOr<std::vector<uint32_t>> ReadNumbers(const Node& node) {
  ASSIGN_OR_RETURN(const std::vector<std::string> values, ValuesOf(node));
  std::vector<uint32_t> numbers;
  for (const std::string& text : values) {
    int64_t number = 0;
    RETURN_IF_ERROR(About(node, Setting{"", Bounded{&number, 0, kMaxMachines}}.Parse(text)));
    numbers.push_back(number);
  }
  return numbers;
}

absl::Status ReadRacks(const Node& node, const Node& table, Cluster& cluster) {
  for (const std::string_view even : {"pdus", "racks_per_pdu", "machines_per_rack"}) {
    if (const Node* other = table.Find(even)) {
      return other->Error(fmt::format("{} and racks both give the cluster's shape; keep one", even));
    }
  }
  const auto is_list = [](const Node& item) { return item.shape == Node::Shape::kList; };
  if (node.children.empty() || !is_list(node) || !std::ranges::all_of(node.children, is_list)) {
    return node.Error("racks takes a list of rack sizes for each PDU, like [[4, 4], [2], [3, 5]]");
  }
  for (Node pdu : node.children) {
    pdu.key = node.key;
    ASSIGN_OR_RETURN(cluster.racks.emplace_back(), ReadNumbers(pdu));
  }
  return absl::OkStatus();
}

absl::Status ReadCluster(const Node& table, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTable(table));
  Cluster& cluster = scenario.cluster;
  const std::vector<Setting> keys = cluster.List();
  Names lists = {"racks"};
  for (const SeatKey& role : kSeatKeys) lists.push_back(role.name);
  if (const Node* profile = table.Find("hardware")) {  // First, since single keys override it wherever they stand.
    RETURN_IF_ERROR(ReadKey(*profile, "in [cluster]", keys));
    cluster.hardware = sim::ProfileNamed(cluster.profile);
  }

  for (const Node& node : table.children) {
    const SeatKey* role = std::ranges::find(kSeatKeys, node.key, &SeatKey::name);
    if (role != std::end(kSeatKeys)) {
      ASSIGN_OR_RETURN(cluster.seats.*role->machines, ReadNumbers(node));
    } else if (node.key == "racks") {
      RETURN_IF_ERROR(ReadRacks(node, table, cluster));
    } else {
      RETURN_IF_ERROR(ReadKey(node, "in [cluster]", keys, lists));
    }
    scenario.pinned.insert("cluster." + node.key);
  }
  return absl::OkStatus();
}

absl::Status ReadSettings(const Node& table, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTable(table));
  const std::vector<Setting> keys = scenario.settings.List();
  for (const Node& node : table.children) {
    RETURN_IF_ERROR(ReadKey(node, "in [settings]", keys));
    scenario.pinned.insert("settings." + node.key);
  }
  return absl::OkStatus();
}

// A nudge's name has a dot, which without quotes makes a table.
absl::Status ReadNudge(const Node& node, const std::string& name, Scenario& scenario) {
  if (node.shape == Node::Shape::kTable) {
    for (const Node& child : node.children) RETURN_IF_ERROR(ReadNudge(child, name + "." + child.key, scenario));
    return absl::OkStatus();
  }
  return ReadKey(node, "in [nudges]", {{node.key, Bounded{&scenario.nudges[name], 0, 1}}});
}

absl::Status ReadNudges(const Node& table, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTable(table));
  for (const Node& node : table.children) RETURN_IF_ERROR(ReadNudge(node, node.key, scenario));
  return absl::OkStatus();
}

// What `make` gives for the table's kind.
template <typename T>
absl::StatusOr<T> MakeKind(const Node& table, std::string_view noun, absl::StatusOr<T> (*make)(std::string_view)) {
  const Node* kind = table.Find("kind");
  if (kind == nullptr) return table.Error(fmt::format("this {} has no kind; give it a line kind = \"...\"", noun));
  ASSIGN_OR_RETURN(const std::string name, ValueOf(*kind));
  absl::StatusOr<T> made = make(name);
  RETURN_IF_ERROR(At(*kind, made.status()));
  return made;
}

absl::Status ReadWorkloads(const Node& list, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTables(list));
  for (const Node& table : list.children) {
    ASSIGN_OR_RETURN(auto workload, MakeKind(table, "workload", workloads::Make));
    const std::vector<Setting> keys = workload->List();
    const std::string where = fmt::format("in a {} workload", workload->kind());
    for (const Node& node : table.children) {
      if (node.key != "kind") RETURN_IF_ERROR(ReadKey(node, where, keys));
    }
    scenario.workloads.emplace_back(std::move(workload));
  }
  return absl::OkStatus();
}

absl::Status ReadFaults(const Node& list, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTables(list));
  for (const Node& table : list.children) {
    ASSIGN_OR_RETURN(faults::Fault fault, MakeKind(table, "fault", faults::Fault::Make));
    for (const Node& node : table.children) {
      if (node.key == "kind") continue;
      if (!HoldsTargets(node.key)) RETURN_IF_ERROR(ValueOf(node).status());
      ASSIGN_OR_RETURN(const std::vector<std::string> values, ValuesOf(node));
      RETURN_IF_ERROR(At(node, fault.Set(node.key, fmt::to_string(fmt::join(values, ",")))));
    }
    scenario.faults.push_back(std::move(fault));
  }
  return absl::OkStatus();
}

absl::Status ReadSteps(const Node& list, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTables(list));
  for (const Node& table : list.children) {
    if (table.Find("do") == nullptr) return table.Error(R"(this step has no command; give it a line do = "...")");
    steps::Step& step = scenario.steps.emplace_back();
    std::string gives;
    const std::vector<Setting> keys = {
        {"at", Bounded{&step.at, 0s, kMaxDuration}}, {"do", Choice{&step.command}}, {"gives", Choice{&gives}}};
    for (const Node& node : table.children) RETURN_IF_ERROR(ReadKey(node, "in a step", keys));
    if (table.Find("gives") != nullptr) step.gives = gives;
  }
  return absl::OkStatus();
}

absl::StatusOr<Bound> ReadBound(const Node& node) {
  Bound bound{.side = node.key.starts_with("min") ? Bound::Side::kMin : Bound::Side::kMax};
  std::vector<std::string> known = {"probes", "writes_from"};
  for (const Figure& figure : Figures()) {
    bound.figure = figure.name;
    if (known.emplace_back(bound.key()) != node.key) continue;
    ASSIGN_OR_RETURN(const std::string text, ValueOf(node));
    const absl::StatusOr<double> value = ParseFigure(figure.unit, text);
    RETURN_IF_ERROR(About(node, value.status()));
    bound.value = *value;
    return bound;
  }
  return UnknownKey(node, "in [expect]", Names(known.begin(), known.end()));
}

absl::Status ReadExpectations(const Node& table, Scenario& scenario) {
  RETURN_IF_ERROR(ExpectTable(table));
  for (const Node& node : table.children) {
    if (node.key == "probes") {
      ASSIGN_OR_RETURN(scenario.expect.probes, ValuesOf(node));
    } else if (node.key == "writes_from") {
      RETURN_IF_ERROR(
          ReadKey(node, "in [expect]", {{node.key, Bounded{&scenario.expect.writes_from, 0s, kMaxDuration}}}));
    } else {
      ASSIGN_OR_RETURN(scenario.expect.bounds.emplace_back(), ReadBound(node));
    }
  }
  return absl::OkStatus();
}

absl::Status ReadRandomParts(const Node& node, Scenario& scenario) {
  const std::vector<Setting> parts = scenario.random.List();
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ValuesOf(node));
  for (const std::string& name : names) {
    const auto part = std::ranges::find(parts, name, &Setting::name);
    if (part == parts.end()) {
      return node.Error(fmt::format("random: unknown part {:?}{}", name, Suggest(name, document::NamesOf(parts))));
    }
    *std::get<bool*>(part->slot) = true;
  }
  return absl::OkStatus();
}

absl::Status ReadSeed(const Node& node, Scenario& scenario) {
  ASSIGN_OR_RETURN(const std::string text, ValueOf(node));
  if (absl::SimpleAtoi(text, &scenario.seed)) return absl::OkStatus();
  return node.Error(fmt::format("seed: {:?} is not a whole number from 0 to {}", text, UINT64_MAX));
}

struct Section {
  std::string_view key;
  absl::Status (*read)(const Node&, Scenario&);
};

constexpr Section kSections[] = {{"seed", ReadSeed},         {"random", ReadRandomParts}, {"cluster", ReadCluster},
                                 {"settings", ReadSettings}, {"nudges", ReadNudges},      {"workload", ReadWorkloads},
                                 {"fault", ReadFaults},      {"step", ReadSteps},         {"expect", ReadExpectations}};

absl::StatusOr<Scenario> ReadScenario(const Node& root) {
  Scenario scenario;
  const std::vector<Setting> keys = {{"description", Choice{&scenario.description}},
                                     {"duration", Bounded{&scenario.duration, 1ms, kMaxDuration}},
                                     {"bug", Choice{&scenario.bug}},
                                     {"session", &scenario.session}};
  Names sections;
  for (const Section& section : kSections) sections.push_back(section.key);

  for (const Node& node : root.children) {
    const Section* section = std::ranges::find(kSections, node.key, &Section::key);
    RETURN_IF_ERROR(section != std::end(kSections) ? section->read(node, scenario)
                                                   : ReadKey(node, "at the top level", keys, sections));
  }
  if (root.Find("duration") != nullptr) scenario.pinned.insert("duration");
  if (!scenario.random.any()) scenario.pinned.clear();
  return scenario;
}

}  // namespace

absl::StatusOr<Scenario> Parse(std::string_view text, std::string_view file_name,
                               const std::vector<std::string>& overrides) {
  if (text.size() > kMaxFileSize) {
    return Node{.place = std::string(file_name)}.Error("the file is larger than the limit of " +
                                                       FormatBytes(kMaxFileSize));
  }
  ASSIGN_OR_RETURN(Node root, document::Parse(text, file_name));
  for (const std::string& assignment : overrides) RETURN_IF_ERROR(Override(root, assignment));
  ASSIGN_OR_RETURN(Scenario scenario, ReadScenario(root));

  const std::optional<Problem> problem = FindProblem(scenario);
  if (!problem) return scenario;
  // Keys that are each right can be wrong together, so the line that is blamed may not be the one that was changed.
  const Node& blamed = root.Nearest(problem->key);
  if (overrides.empty() || (overrides.size() == 1 && blamed.place.ends_with(overrides.front()))) {
    return blamed.Error(problem->message);
  }
  return blamed.Error(fmt::format("{} (with --set {})", problem->message, fmt::join(overrides, " --set ")));
}

}  // namespace tabletop::spec
