#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/mutation.h"
#include "engine/runtime/overloaded.h"
#include "tests/engine/storage/rig.h"

namespace tabletop::storage {

// What a table means: a sorted map from which deleted and surplus cells are erased at once. It has no stamps,
// tombstones or layers. kTestSchema's names sort as its ids do.
class ReferenceTable {
 public:
  // Gives nothing, and changes nothing, if the change increments what is not a counter.
  std::optional<ChangeResult> Apply(const RowChange& change) {
    ++clock_;
    Columns row = rows_[change.row];
    ChangeResult result;
    if (const auto& condition = change.condition) {
      result.matched = Newest(row[{condition->family, condition->qualifier}]) == condition->equals;
    }
    std::map<ColumnName, Cell> modified;
    const auto set = [&](const Cell& cell) {
      Versions& versions = row[{cell.family, cell.qualifier}];
      versions[cell.timestamp] = cell.value;
      const size_t limit = kTestSchema.Find(cell.family)->max_versions;
      if (limit != 0 && versions.size() > limit) versions.erase(std::prev(versions.end()));
    };
    const auto modify = [&](const ColumnName& name, const std::string& value) {
      const Timestamp timestamp = row[name].empty() ? clock_ : std::max(clock_, row[name].begin()->first);
      set(modified[name] = {name.first, name.second, timestamp, value});
    };
    bool failed = false;
    const Overloaded apply{
        [&](const SetCell& m) { set({m.family, m.qualifier, m.timestamp < 0 ? clock_ : m.timestamp, m.value}); },
        [&](const DeleteCells& m) {
          std::erase_if(row[{m.family, m.qualifier}], [&](const auto& cell) { return m.range.Contains(cell.first); });
        },
        [&](const DeleteFamily& m) {
          std::erase_if(row, [&](const auto& column) { return column.first.first == m.family; });
        },
        [&](const DeleteRow&) { row.clear(); },
        [&](const Increment& m) {
          const auto count = DecodeCounter(Newest(row[{m.family, m.qualifier}]).value_or(EncodeCounter(0)));
          failed |= !count.ok();
          modify({m.family, m.qualifier}, EncodeCounter(count.value_or(0) + m.amount));
        },
        [&](const Append& m) {
          modify({m.family, m.qualifier}, Newest(row[{m.family, m.qualifier}]).value_or("") + m.suffix);
        }};
    for (const Mutation& mutation : result.matched ? change.mutations : change.otherwise) std::visit(apply, mutation);
    if (failed) return std::nullopt;
    rows_[change.row] = row;
    for (const auto& [name, cell] : modified) result.cells.push_back(cell);
    return result;
  }

  std::vector<Row> Scan(const KeyRange& range, const ReadOptions& options) const {
    std::vector<Row> found;
    for (const auto& [key, columns] : rows_) {
      if (!range.Contains(key)) continue;
      Row row{key};
      for (const auto& [name, versions] : columns) {
        if (!options.families.empty() && std::ranges::count(options.families, name.first) == 0) continue;
        uint32_t taken = 0;
        for (const auto& [timestamp, value] : versions) {
          row.cells.push_back({name.first, name.second, timestamp, value});
          if (++taken == options.max_versions) break;
        }
      }
      if (!row.cells.empty()) found.push_back(row);
    }
    return found;
  }

 private:
  using ColumnName = std::pair<std::string, std::string>;
  using Versions = std::map<Timestamp, std::string, std::greater<>>;
  using Columns = std::map<ColumnName, Versions>;

  static std::optional<std::string> Newest(const Versions& versions) {
    return versions.empty() ? std::nullopt : std::optional(versions.begin()->second);
  }

  std::map<std::string, Columns> rows_;
  Timestamp clock_ = 0;
};

}  // namespace tabletop::storage
