#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "faults/fault.h"
#include "faults/services.h"
#include "scenarios/steps/words.h"

namespace tabletop::steps {

struct Column {
  std::string family;
  std::string qualifier;

  // "family:qualifier", spelt as one word.
  std::string Name() const { return Spell(family + ":" + qualifier); }
  auto operator<=>(const Column&) const = default;
};

struct Table {
  enum class Holds { kText, kCounter };

  std::string name;
  std::vector<std::string> families;  // In the order of their ids, from 1.
  bool of_workload = false;
  std::map<std::string, std::map<Column, Holds>> rows;  // The cells that steps write.

  // The one that a step means when it names none.
  Column usual_column() const { return {families.front(), "value"}; }
  // "family:qualifier", or only a qualifier of the first family.
  absl::StatusOr<Column> ReadColumn(const std::string& word) const;
  std::vector<Column> ColumnsOf(const std::string& row) const;
  bool IsCounter(const std::string& row, const Column& column) const;
};

// What a step may name: all that the scenario and the steps before it have made. With it a mistake is caught before
// anything runs.
struct Known {
  sim::Topology topology;
  faults::Services running;
  std::map<std::string, Table> tables;
  std::vector<faults::Fault> faults;  // Named.

  absl::StatusOr<Table*> FindTable(const std::string& name);
  Words TableNames() const;
  // All that `lift` takes.
  Words FaultNames() const;
};

}  // namespace tabletop::steps
