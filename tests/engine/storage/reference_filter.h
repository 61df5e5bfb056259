// What a filter means: each one makes a new list of cells from the whole of the last. It shares no code with the
// engine's, and knows the meaning of a few patterns without RE2.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "engine/model/row.h"
#include "engine/runtime/overloaded.h"
#include "engine/runtime/random.h"

namespace tabletop::storage {

inline const std::map<std::string, std::function<bool(const std::string&)>> kPatterns{
    {"\\C*", [](const std::string&) { return true; }},
    {"\\C", [](const std::string& text) { return text.size() == 1; }},
    {"q", [](const std::string& text) { return text == "q"; }},
    {"q?", [](const std::string& text) { return text.empty() || text == "q"; }},
    {"a\\C*", [](const std::string& text) { return text.starts_with('a'); }},
    {"\\C*o\\C*", [](const std::string& text) { return text.find('o') != std::string::npos; }},
    {"[^a]\\C*", [](const std::string& text) { return !text.empty() && text[0] != 'a'; }},
    {"\\x00\\C{7}|\\xff", [](const std::string& text) { return (text.size() == 8 && text[0] == 0) || text == "\xff"; }},
};

class ReferenceFilter {
 public:
  using Cells = std::vector<Cell>;

  static Cells Apply(const Filter& filter, const Schema& schema, const Row& row) {
    ReferenceFilter run(schema, row.key);
    const Cells output = run.Run(filter, row.cells);
    return run.Pooled(run.sunk_, output);
  }

 private:
  ReferenceFilter(const Schema& schema, const std::string& key) : schema_(schema), key_(key) {}

  static bool Within(const ByteRange& range, const std::string& text) {
    const bool above = text > range.start || (text == range.start && !range.start_open);
    return above && (!range.end || text < *range.end || (text == *range.end && range.end_closed));
  }

  // Copies of one cell stay in the order in which they came.
  Cells Pooled(Cells cells, const Cells& more) const {
    cells.insert(cells.end(), more.begin(), more.end());
    std::multimap<std::tuple<FamilyId, std::string, Timestamp>, Cell> sorted;
    for (const Cell& cell : std::exchange(cells, {})) {
      sorted.insert({{schema_.Find(cell.family)->id, cell.qualifier, -cell.timestamp}, cell});
    }
    for (const auto& [place, cell] : sorted) cells.push_back(cell);
    return cells;
  }

  Cells Run(const Filter& filter, Cells cells) {
    namespace f = filters;
    const auto keep = [&](const std::function<bool(const Cell&)>& wanted) {
      Cells kept;
      for (const Cell& cell : cells) {
        if (wanted(cell)) kept.push_back(cell);
      }
      cells = kept;
    };
    int64_t seen = 0;
    std::map<std::pair<std::string, std::string>, int64_t> seen_in;
    const Overloaded run{
        [&](const f::PassAll&) {},
        [&](const f::BlockAll&) { cells.clear(); },
        [&](const f::RowKeyRegex& r) { keep([&](const Cell&) { return kPatterns.at(r.pattern)(key_); }); },
        [&](const f::FamilyRegex& r) { keep([&](const Cell& c) { return kPatterns.at(r.pattern)(c.family); }); },
        [&](const f::QualifierRegex& r) { keep([&](const Cell& c) { return kPatterns.at(r.pattern)(c.qualifier); }); },
        [&](const f::ValueRegex& r) { keep([&](const Cell& c) { return kPatterns.at(r.pattern)(c.value); }); },
        [&](const f::RowSample& r) { keep([&](const Cell&) { return Random(r.seed, key_).Chance(r.probability); }); },
        [&](const f::ColumnRange& r) {
          keep([&](const Cell& c) { return c.family == r.family && Within(r.qualifiers, c.qualifier); });
        },
        [&](const f::TimestampRange& r) { keep([&](const Cell& c) { return r.range.Contains(c.timestamp); }); },
        [&](const f::ValueRange& r) { keep([&](const Cell& c) { return Within(r.values, c.value); }); },
        [&](const f::SkipCells& r) { keep([&](const Cell&) { return ++seen > r.count; }); },
        [&](const f::CellsPerRow& r) { keep([&](const Cell&) { return ++seen <= r.count; }); },
        [&](const f::CellsPerColumn& r) {
          keep([&](const Cell& c) { return ++seen_in[{c.family, c.qualifier}] <= r.count; });
        },
        [&](const f::StripValue&) { std::ranges::for_each(cells, [](Cell& c) { c.value.clear(); }); },
        [&](const f::ApplyLabel& r) { std::ranges::for_each(cells, [&](Cell& c) { c.label = r.label; }); },
        [&](const f::Sink&) { sunk_ = Pooled(sunk_, std::exchange(cells, {})); },
        [&](const f::Chain& r) {
          for (const Filter& member : r.members) cells = Run(member, cells);
        },
        [&](const f::Interleave& r) {
          const Cells input = std::exchange(cells, {});
          for (const Filter& member : r.members) cells = Pooled(cells, Run(member, input));
        },
        [&](const f::Conditional& r) { cells = Run(r.members[Run(r.members[0], cells).empty() ? 2 : 1], cells); }};
    std::visit(run, filter.kind);
    return cells;
  }

  const Schema& schema_;
  const std::string& key_;
  Cells sunk_;
};

}  // namespace tabletop::storage
