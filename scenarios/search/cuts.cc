#include "scenarios/search/cuts.h"

#include <algorithm>
#include <array>
#include <set>

namespace tabletop::search {
namespace {

using faults::Fault;
using spec::Scenario;

// All of `singles` at once, then each half, each quarter and so on: where few of them matter, few runs find those.
Cuts InHalves(const Cuts& singles) {
  Cuts cuts;
  for (size_t size = singles.size(); size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
    for (size_t first = 0; first < singles.size(); first += size) {
      const Cuts group(singles.begin() + first, singles.begin() + std::min(first + size, singles.size()));
      cuts.emplace_back([group](Scenario& scenario) {
        for (const Cut& cut : group) cut(scenario);
      });
    }
  }
  return cuts;
}

Cut EditFault(const Fault& fault, std::function<void(Fault&)> edit) {
  return [name = fault.name, edit = std::move(edit)](Scenario& scenario) {
    const auto found = std::ranges::find(scenario.faults, name, &Fault::name);
    if (found != scenario.faults.end()) edit(*found);
  };
}

// A cut for each key that `list` finds to differ between `scenario` and `defaults`.
void AddResets(Cuts& cuts, Scenario scenario, Scenario defaults, std::function<std::vector<Setting>(Scenario&)> list) {
  const std::vector<Setting> keys = list(scenario);
  const std::vector<Setting> usual = list(defaults);
  for (size_t i = 0; i < keys.size(); ++i) {
    std::string value = usual[i].Format();
    if (keys[i].Format() == value) continue;
    cuts.emplace_back([=](Scenario& edited) { TT_CHECK(list(edited)[i].Parse(value).ok()); });
  }
}

// To the nearest multiple of `unit`, but never to nothing.
Duration RoundTo(Duration unit, Duration time) { return time < unit / 2 ? time : (time + unit / 2) / unit * unit; }

bool IsPinned(const Fault& fault) {
  const auto is_drawn = [](const faults::Target::Term& term) {
    using enum faults::Target::Form;
    return !term.number && (term.form == kPdu || term.form == kRack || term.form == kMachine);
  };
  return !fault.every && fault.on.empty() && !fault.roll && !fault.flap && fault.at.least == fault.at.most &&
         std::ranges::none_of(fault.target.terms, is_drawn);
}

void Pin(Fault& fault, const runner::Strike& strike) {
  absl::StatusOr<faults::Target> target = faults::Target::Parse(strike.target);
  if (IsPinned(fault) || !target.ok()) return;
  fault.target = *std::move(target);
  fault.at = {strike.at};
  if (fault.lasts || fault.flap) fault.lasts = faults::Span{std::max(strike.until - strike.at - fault.warning, 0ns)};
  fault.every = fault.roll = fault.flap = std::nullopt;
  fault.on.clear();
  fault.skip = 0;
  fault.after = {};
  fault.times.reset();
}

// Keeps a numbered target within a cluster that has shrunk.
void Fit(faults::Target& target, const sim::Topology& topology) {
  using enum faults::Target::Form;
  for (faults::Target::Term& term : target.terms) {
    if (!term.number) continue;
    if (term.form == kPdu) *term.number %= topology.pdus();
    if (term.form == kRack) *term.number %= topology.racks();
    if (term.form == kMachine) *term.number %= topology.machines();
    if (term.form == kCount) term.number = std::min(*term.number, topology.machines());
  }
}

void Reshape(Scenario& scenario, int64_t pdus, int64_t racks_per_pdu, int64_t machines_per_rack) {
  spec::Cluster& cluster = scenario.cluster;
  const int64_t machines = pdus * racks_per_pdu * machines_per_rack;
  if (machines == 0 || machines >= cluster.machines()) return;
  cluster.racks.clear();
  cluster.pdus = pdus;
  cluster.racks_per_pdu = racks_per_pdu;
  cluster.machines_per_rack = machines_per_rack;
  for (const spec::SeatKey& role : spec::kSeatKeys) {
    std::vector<sim::MachineIndex>& seats = cluster.seats.*role.machines;
    for (sim::MachineIndex& machine : seats) machine %= machines;
    if (std::set(seats.begin(), seats.end()).size() < seats.size()) seats.clear();
  }
  const sim::Topology topology = cluster.topology();
  for (Fault& fault : scenario.faults) {
    Fit(fault.target, topology);
    Fit(fault.peer, topology);
  }
}

}  // namespace

Cuts EndSooner(const Specimen& specimen) {
  Cuts cuts;
  for (const double share : {1.0 / 64, 1.0 / 8, 1.0 / 4, 1.0 / 2, 3.0 / 4}) {
    const Duration end = std::chrono::ceil<std::chrono::seconds>(Scale(specimen.scenario.duration, share));
    cuts.emplace_back([end](Scenario& scenario) {
      scenario.duration = std::min(scenario.duration, end);
      std::erase_if(scenario.faults, [&](const Fault& fault) { return fault.at.least >= scenario.duration; });
    });
  }
  return cuts;
}

Cuts StartSooner(const Specimen& /*specimen*/) {
  Cuts cuts;
  for (const double share : {0.9, 0.5}) {
    cuts.emplace_back([share](Scenario& scenario) {
      if (scenario.faults.empty()) return;
      Duration quiet = scenario.duration;
      for (const Fault& fault : scenario.faults) quiet = std::min(quiet, fault.at.least);
      const Duration saved = std::chrono::floor<std::chrono::seconds>(Scale(quiet, share));
      scenario.duration -= saved;
      for (Fault& fault : scenario.faults) fault.at = {fault.at.least - saved, fault.at.most - saved};
    });
  }
  return cuts;
}

// The last go first, for they cannot have changed what came before them.
Cuts DropFaults(const Specimen& specimen) {
  std::vector<Fault> faults = specimen.scenario.faults;
  std::ranges::sort(faults, std::greater(), [](const Fault& fault) { return std::tie(fault.at.least, fault.name); });
  Cuts cuts;
  for (const Fault& dropped : faults) {
    cuts.emplace_back([name = dropped.name](Scenario& scenario) {
      std::erase_if(scenario.faults, [&](const Fault& fault) { return fault.name == name; });
    });
  }
  return InHalves(cuts);
}

Cuts PinFaults(const Specimen& specimen) {
  constexpr int kMostTries = 6;  // For each fault.
  const std::vector<runner::Strike>& strikes = specimen.result.strikes;
  Cuts cuts;
  for (const Fault& fault : specimen.scenario.faults) {
    int tries = 0;
    for (auto strike = strikes.rbegin(); strike != strikes.rend() && tries < kMostTries; ++strike) {
      if (strike->kind != fault.kind || strike->at < fault.at.least) continue;
      cuts.push_back(EditFault(fault, [made = *strike](Fault& edited) { Pin(edited, made); }));
      ++tries;
    }
  }
  return cuts;
}

Cuts SimplifyFaults(const Specimen& specimen) {
  Cuts cuts;
  for (const Fault& fault : specimen.scenario.faults) {
    const auto add = [&](std::function<void(Fault&)> edit) { cuts.push_back(EditFault(fault, std::move(edit))); };
    for (const int64_t most : {1, 2, 4}) {
      add([most](Fault& edited) {
        if (edited.every || edited.times) edited.times = std::min(edited.times.value_or(most), most);
      });
    }
    add([](Fault& edited) { edited.flap.reset(); });
    add([](Fault& edited) { edited.roll.reset(); });
    add([](Fault& edited) { edited.skip = 0; });
    add([](Fault& edited) { edited.after = {}; });
    for (const faults::Target::Term& term : fault.target.terms) {
      add([term](Fault& edited) {
        if (edited.target.terms.size() > 1) edited.target.terms = {term};
      });
    }
  }
  return cuts;
}

Cuts ShortenFaults(const Specimen& specimen) {
  Cuts cuts;
  for (const Fault& fault : specimen.scenario.faults) {
    const auto add = [&](std::function<void(Fault&)> edit) { cuts.push_back(EditFault(fault, std::move(edit))); };
    for (const int64_t divisor : {8, 2}) {
      add([divisor](Fault& edited) {
        if (!edited.lasts || edited.lasts->most <= 1s) return;
        edited.lasts = faults::Span{std::chrono::ceil<std::chrono::seconds>(edited.lasts->most / divisor)};
      });
    }
    for (const Duration unit : {1000ms, 100ms, 1ms}) {
      add([unit](Fault& edited) {
        edited.at = {RoundTo(unit, edited.at.least)};
        if (edited.lasts) edited.lasts = faults::Span{RoundTo(unit, edited.lasts->most)};
        if (edited.every) edited.every = RoundTo(unit, *edited.every);
      });
    }
  }
  return cuts;
}

// In both of these the last go first, so that the others keep their places.
Cuts DropSteps(const Specimen& specimen) {
  Cuts cuts;
  for (size_t i = specimen.scenario.steps.size(); i-- > 0;) {
    cuts.emplace_back([i](Scenario& scenario) { scenario.steps.erase(scenario.steps.begin() + i); });
  }
  return cuts;
}

Cuts DropWorkloads(const Specimen& specimen) {
  Cuts cuts;
  for (size_t i = specimen.scenario.workloads.size(); i-- > 0;) {
    cuts.emplace_back([i](Scenario& scenario) { scenario.workloads.erase(scenario.workloads.begin() + i); });
  }
  return cuts;
}

Cuts SimplifyWorkloads(const Specimen& specimen) {
  Cuts resets;
  Cuts reductions;
  Scenario defaults = specimen.scenario;
  for (size_t i = 0; i < defaults.workloads.size(); ++i) {
    const workloads::Options& given = specimen.scenario.workloads[i]->options;
    spec::Workload& usual = defaults.workloads[i] = spec::Workload(*workloads::Make(defaults.workloads[i]->kind()));
    usual->options.rate = given.rate;
    for (const auto size : {&workloads::Options::clients, &workloads::Options::rows}) {
      usual->options.*size = given.*size;
      for (const int64_t most : {int64_t{1}, given.*size / 8, given.*size / 2}) {
        reductions.emplace_back([=](Scenario& scenario) {
          int64_t& value = scenario.workloads[i]->options.*size;
          value = std::clamp<int64_t>(most, 1, value);
        });
      }
    }
    AddResets(resets, specimen.scenario, defaults, [i](Scenario& scenario) { return scenario.workloads[i]->List(); });
  }
  Cuts cuts = InHalves(resets);
  std::ranges::move(reductions, std::back_inserter(cuts));
  return cuts;
}

Cuts DropMachines(const Specimen& specimen) {
  using Shape = std::array<int64_t, 3>;
  std::vector<Shape> shapes = {{1, 1, 5}, {5, 1, 1}, {3, 1, 2}, {3, 1, 3}, {3, 2, 2}};
  if (const spec::Cluster& cluster = specimen.scenario.cluster; cluster.racks.empty()) {
    for (size_t level = 0; level < std::tuple_size_v<Shape>; ++level) {
      Shape& halved = shapes.emplace_back(Shape{cluster.pdus, cluster.racks_per_pdu, cluster.machines_per_rack});
      halved[level] = (halved[level] + 1) / 2;
    }
  }
  Cuts cuts;
  for (const Shape& shape : shapes) {
    cuts.emplace_back([shape](Scenario& scenario) { Reshape(scenario, shape[0], shape[1], shape[2]); });
  }
  return cuts;
}

Cuts DropServices(const Specimen& /*specimen*/) {
  Cuts cuts = {[](Scenario& scenario) { scenario.cluster.spares = spec::Cluster().spares; }};
  for (const char* services : {"lock", "files", "lock-and-files"}) {
    cuts.emplace_back([services](Scenario& scenario) {
      const spec::Cluster& cluster = scenario.cluster;
      if (cluster.has_lock_cell() && cluster.has_file_service()) scenario.cluster.services = services;
    });
  }
  return cuts;
}

Cuts DropNudges(const Specimen& specimen) {
  Cuts cuts;
  for (const auto& nudge : specimen.scenario.nudges) {
    cuts.emplace_back([name = nudge.first](Scenario& scenario) { scenario.nudges.erase(name); });
  }
  return InHalves(cuts);
}

Cuts ResetKeys(const Specimen& specimen) {
  Cuts cuts;
  for (const spec::SeatKey& role : spec::kSeatKeys) {
    cuts.emplace_back([role](Scenario& scenario) { (scenario.cluster.seats.*role.machines).clear(); });
  }
  AddResets(cuts, specimen.scenario, {}, [](Scenario& scenario) { return scenario.cluster.hardware.List(); });
  AddResets(cuts, specimen.scenario, {}, [](Scenario& scenario) { return scenario.settings.List(); });
  return InHalves(cuts);
}

}  // namespace tabletop::search
