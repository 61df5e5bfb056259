#include "scenarios/steps/known.h"

#include <algorithm>

#include "scenarios/steps/usage.h"

namespace tabletop::steps {

absl::StatusOr<Column> Table::ReadColumn(const std::string& word) const {
  const size_t colon = word.find(':');
  if (colon == std::string::npos) return Column{families.front(), word};
  Column column{word.substr(0, colon), word.substr(colon + 1)};
  if (std::ranges::count(families, column.family) == 0) return Unknown("family", column.family, families);
  return column;
}

std::vector<Column> Table::ColumnsOf(const std::string& row) const {
  std::vector<Column> columns;
  if (!rows.contains(row)) return columns;
  for (const auto& [column, holds] : rows.at(row)) columns.push_back(column);
  return columns;
}

bool Table::IsCounter(const std::string& row, const Column& column) const {
  return rows.contains(row) && rows.at(row).contains(column) && rows.at(row).at(column) == Holds::kCounter;
}

absl::StatusOr<Table*> Known::FindTable(const std::string& name) {
  if (tables.contains(name)) return &tables.at(name);
  if (tables.empty()) return Mistake("there are no tables yet; make this one with: create {}", Spell(name));
  return Unknown("table", name, TableNames());
}

Words Known::TableNames() const {
  Words names;
  names.reserve(tables.size());
  for (const auto& [name, table] : tables) names.push_back(name);
  return names;
}

Words Known::FaultNames() const {
  Words names = {"all"};
  for (const faults::Fault& fault : faults) {
    for (const std::string& name : {fault.name, fault.kind}) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

}  // namespace tabletop::steps
