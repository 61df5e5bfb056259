#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/model/row_set.h"
#include "engine/runtime/overloaded.h"
#include "tests/engine/storage/reference_filter.h"

namespace tabletop::storage {

// What a table means: a sorted map from which deleted and collected cells are erased at once. It has no stamps,
// tombstones or layers.
class ReferenceTable {
 public:
  explicit ReferenceTable(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const { return schema_; }

  void SetSchema(Schema schema) {
    schema_ = std::move(schema);
    for (auto& [key, columns] : rows_) Collect(columns);
  }

  void AdvanceHorizon(Timestamp horizon) {
    horizon_ = std::max(horizon_, horizon);
    for (auto& [key, columns] : rows_) Collect(columns);
  }

  // Gives nothing, and changes nothing, if the change increments what is not a counter.
  std::optional<ChangeResult> Apply(const RowChange& change) {
    ++clock_;
    Columns row = rows_[change.row];
    const auto name_of = [&](const auto& m) { return ColumnName(schema_.Find(m.family)->id, m.qualifier); };
    ChangeResult result;
    if (change.condition) result.matched = Newest(row[name_of(*change.condition)]) == change.condition->equals;
    if (change.predicate) result.matched = !Scan({{change.row}}, {.filter = change.predicate}).empty();

    std::map<ColumnName, Cell> modified;
    const auto modify = [&](const auto& m, const std::string& value) {
      Versions& versions = row[name_of(m)];
      const Timestamp timestamp = versions.empty() ? clock_ : std::max(clock_, versions.begin()->first);
      versions[timestamp] = value;
      modified[name_of(m)] = {m.family, m.qualifier, timestamp, value};
    };
    const auto fold = [&](const auto& m, int64_t input) {
      const auto [cell, fresh] = row[name_of(m)].try_emplace(m.timestamp, EncodeCounter(input));
      const int64_t state = DecodeCounter(cell->second).value();
      const std::map<Aggregate, int64_t> folded{{Aggregate::kSum, state + input},
                                                {Aggregate::kMin, std::min(state, input)},
                                                {Aggregate::kMax, std::max(state, input)}};
      if (!fresh) cell->second = EncodeCounter(folded.at(schema_.Find(m.family)->aggregate));
    };
    bool failed = false;
    const Overloaded apply{
        [&](const SetCell& m) { row[name_of(m)][m.timestamp < 0 ? clock_ : m.timestamp] = m.value; },
        [&](const DeleteCells& m) {
          std::erase_if(row[name_of(m)], [&](const auto& cell) { return m.range.Contains(cell.first); });
        },
        [&](const DeleteFamily& m) {
          std::erase_if(row, [&](const auto& column) { return column.first.first == schema_.Find(m.family)->id; });
        },
        [&](const DeleteRow&) { row.clear(); },
        [&](const Increment& m) {
          const auto count = DecodeCounter(Newest(row[name_of(m)]).value_or(EncodeCounter(0)));
          failed |= !count.ok();
          modify(m, EncodeCounter(count.value_or(0) + m.amount));
        },
        [&](const Append& m) { modify(m, Newest(row[name_of(m)]).value_or("") + m.suffix); },
        [&](const AddToCell& m) { fold(m, m.input); },
        [&](const MergeToCell& m) {
          if (!m.state.empty()) fold(m, DecodeCounter(m.state).value());
        }};
    for (const Mutation& mutation : result.matched ? change.mutations : change.otherwise) std::visit(apply, mutation);
    Collect(row);
    if (failed) return std::nullopt;
    rows_[change.row] = row;
    for (const auto& [name, cell] : modified) result.cells.push_back(cell);
    return result;
  }

  std::vector<Row> Scan(const RowSet& set, const ReadOptions& options) const {
    std::vector<Row> found;
    for (const auto& [key, columns] : rows_) {
      const auto has_key = [&](const KeyRange& range) { return range.Contains(key); };
      if (std::ranges::count(set.keys, key) == 0 && std::ranges::none_of(set.ranges, has_key)) continue;
      Row row{key};
      for (const auto& [name, versions] : columns) {
        const std::string& family = schema_.Find(name.first)->name;
        if (!options.families.empty() && std::ranges::count(options.families, family) == 0) continue;
        uint32_t taken = 0;
        for (const auto& [timestamp, value] : versions) {
          row.cells.push_back({family, name.second, timestamp, value});
          if (++taken == options.max_versions) break;
        }
      }
      if (options.filter) row.cells = ReferenceFilter::Apply(*options.filter, schema_, row);
      if (!row.cells.empty()) found.push_back(row);
    }
    return found;
  }

 private:
  using ColumnName = std::pair<FamilyId, std::string>;
  using Versions = std::map<Timestamp, std::string, std::greater<>>;
  using Columns = std::map<ColumnName, Versions>;

  static std::optional<std::string> Newest(const Versions& versions) {
    return versions.empty() ? std::nullopt : std::optional(versions.begin()->second);
  }

  // How many of the newest versions the rule keeps.
  size_t Kept(const Rule& rule, const Versions& versions) const {
    if (rule.kind == Rule::Kind::kMaxVersions) return std::min<size_t>(rule.versions, versions.size());
    if (rule.kind == Rule::Kind::kMaxAge) {
      return std::distance(versions.begin(), versions.upper_bound(horizon_ - rule.age / 1us));
    }
    const bool any_may_keep = rule.kind == Rule::Kind::kIntersection;
    size_t kept = any_may_keep ? 0 : versions.size();
    for (const Rule& member : rule.members) {
      kept = any_may_keep ? std::max(kept, Kept(member, versions)) : std::min(kept, Kept(member, versions));
    }
    return kept;
  }

  void Collect(Columns& columns) const {
    std::erase_if(columns, [&](const auto& column) { return schema_.Find(column.first.first) == nullptr; });
    for (auto& [name, versions] : columns) {
      versions.erase(std::next(versions.begin(), Kept(schema_.Find(name.first)->rule, versions)), versions.end());
    }
  }

  Schema schema_;
  Timestamp horizon_ = 0;
  std::map<std::string, Columns> rows_;
  Timestamp clock_ = 0;
};

}  // namespace tabletop::storage
