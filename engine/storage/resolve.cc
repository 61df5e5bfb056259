#include "engine/storage/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "engine/runtime/overloaded.h"
#include "engine/storage/entry.h"

namespace tabletop::storage {
namespace {

int64_t WrappingSum(int64_t left, int64_t right) { return static_cast<int64_t>(static_cast<uint64_t>(left) + right); }

int64_t Fold(Aggregate aggregate, int64_t state, int64_t input) {
  if (aggregate == Aggregate::kSum) return WrappingSum(state, input);
  return aggregate == Aggregate::kMin ? std::min(state, input) : std::max(state, input);
}

// A row as one change's mutations leave it, step by step, and the edit that has the same effect in one step. It
// views the row and the change, and copies a value only to modify it or to put it in the edit.
class Draft {
 public:
  Draft(const Schema& schema, const Basis& basis, Timestamp server_time)
      : schema_(schema), horizon_(basis.horizon), server_time_(server_time) {
    for (const Cell& cell : basis.row.cells) {
      ColumnOf(cell.family, cell.qualifier).versions[cell.timestamp] = {cell.value};
    }
    for (auto& [name, column] : columns_) column.NoteHiddenVersions();
  }

  absl::Status operator()(const SetCell& set) {
    const Timestamp timestamp = set.timestamp == kServerTime ? server_time_ : set.timestamp;
    ColumnOf(set.family, set.qualifier).Write(timestamp, set.value);
    return absl::OkStatus();
  }

  absl::Status operator()(const DeleteCells& cells) {
    Column& column = ColumnOf(cells.family, cells.qualifier);
    // Versions that the family's rule has pushed out may still be stored, and must not come back into view.
    if (MayUncover(cells) && column.hidden_before > 0) column.Bury({0, column.hidden_before});
    column.Delete(cells.range);
    return absl::OkStatus();
  }

  absl::Status operator()(const DeleteFamily& family) {
    const FamilyId id = FamilyOf(family.family).id;
    columns_.erase(columns_.lower_bound({id, ""}), columns_.lower_bound({id.Next(), ""}));
    const Tombstone tombstone{id};
    if (std::ranges::count(wide_tombstones_, tombstone) == 0) wide_tombstones_.push_back(tombstone);
    return absl::OkStatus();
  }

  absl::Status operator()(const DeleteRow&) {
    columns_.clear();
    wide_tombstones_ = {Tombstone{}};
    return absl::OkStatus();
  }

  absl::Status operator()(const Increment& increment) {
    return Modify(increment.family, increment.qualifier, EncodeCounter(0), [&](std::string& value) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t count, DecodeCounter(value));
      value = EncodeCounter(WrappingSum(count, increment.amount));
      return absl::OkStatus();
    });
  }

  absl::Status operator()(const Append& append) {
    return Modify(append.family, append.qualifier, "", [&](std::string& value) {
      if (value.size() + append.suffix.size() > kMaxValueSize) {
        return absl::FailedPreconditionError(
            fmt::format("the value would pass the limit of {}; append to another column", FormatBytes(kMaxValueSize)));
      }
      value += append.suffix;
      return absl::OkStatus();
    });
  }

  absl::Status operator()(const AddToCell& add) { return Add(add.family, add.qualifier, add.timestamp, add.input); }

  absl::Status operator()(const MergeToCell& merge) {
    if (merge.state.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t input, DecodeCounter(merge.state));
    return Add(merge.family, merge.qualifier, merge.timestamp, input);
  }

  void MoveInto(Resolution& resolution) {
    RowEdit& edit = resolution.edit;
    edit.tombstones = std::move(wide_tombstones_);
    for (auto& [name, column] : columns_) {
      const auto [family, qualifier] = name;
      for (const auto [end, start] : column.deleted) {
        edit.tombstones.push_back({family, std::string(qualifier), {start, end}});
      }
      column.Collect();
      const bool keeps_one = column.rule->Collects(1, kNewest, 0);
      for (const auto& [timestamp, version] : column.versions) {
        if (!version.written) continue;
        edit.puts.push_back({family, std::string(qualifier), timestamp, std::string(version.value), keeps_one});
      }
    }
    for (auto& [name, cell] : modified_) resolution.result.cells.push_back(std::move(*cell));
  }

 private:
  using ColumnName = std::pair<FamilyId, std::string_view>;

  struct Version {
    std::string_view value;
    bool written = false;            // By this change.
    std::shared_ptr<Cell> modified;  // Holds the value, if this change computed it.
  };

  struct Column {
    const Rule* rule = nullptr;
    Timestamp horizon = 0;
    std::map<Timestamp, Version> versions;
    std::map<Timestamp, Timestamp> deleted;  // From end to start: two tombstones with one end would have one key.
    Timestamp hidden_before = 0;             // Versions older than this were pushed out before the change.

    void NoteHiddenVersions() {
      const bool full = rule->Uses(Rule::Kind::kMaxVersions) && rule->Collects(versions.size(), 0, horizon);
      if (full) hidden_before = versions.begin()->first;
    }

    std::optional<std::pair<Timestamp, Version>> Newest() const {
      if (versions.empty()) return std::nullopt;
      return *versions.rbegin();
    }

    void Write(Timestamp timestamp, std::string_view value, std::shared_ptr<Cell> modified = {}) {
      versions.insert_or_assign(timestamp, Version{value, true, std::move(modified)});
    }

    void Delete(TimeRange range) {
      versions.erase(versions.lower_bound(range.start),
                     range.end == 0 ? versions.end() : versions.lower_bound(range.end));
      Bury(range);
    }

    // Covers what is stored in `range`, and not what this change writes there.
    void Bury(TimeRange range) {
      Timestamp& start = deleted.try_emplace(range.end, range.start).first->second;
      start = std::min(start, range.start);
    }

    // A change is atomic, so the rule sees only what all of it leaves.
    void Collect() {
      while (!versions.empty() && rule->Collects(versions.size() - 1, versions.begin()->first, horizon)) {
        versions.erase(versions.begin());
      }
    }
  };

  const Family& FamilyOf(std::string_view name) const {
    const Family* family = schema_.Find(name);
    TT_CHECK(family != nullptr);
    return *family;
  }

  Column& ColumnOf(std::string_view family_name, std::string_view qualifier) {
    const Family& family = FamilyOf(family_name);
    Column& column = columns_[{family.id, qualifier}];
    column.rule = &family.rule;
    column.horizon = horizon_;
    return column;
  }

  // Writes what `modify` makes of the column's newest value, or of `initial` if it has none. A run of these on one
  // column works on a single copy.
  absl::Status Modify(const std::string& family, const std::string& qualifier, std::string_view initial, auto modify) {
    Column& column = ColumnOf(family, qualifier);
    const auto [timestamp, newest] = column.Newest().value_or(std::pair(server_time_, Version{initial}));
    std::shared_ptr<Cell> cell = newest.modified;
    if (!cell) {
      copied_ += newest.value.size();
      cell = std::make_shared<Cell>(family, qualifier, std::max(server_time_, timestamp), std::string(newest.value));
    }
    const ByteCount before = cell->value.size();
    if (const absl::Status status = modify(cell->value); !status.ok()) {
      return {status.code(), fmt::format("column {}:{}: {}", family, Quote(qualifier), MessageOf(status))};
    }
    copied_ += cell->value.size() - before;  // The result must fit in a reply, too.
    if (copied_ > kMaxChangeSize) {
      return absl::FailedPreconditionError(fmt::format(
          "the change would rewrite more than {} of values; use several changes", FormatBytes(kMaxChangeSize)));
    }
    column.Write(cell->timestamp, cell->value, cell);
    modified_[{FamilyOf(family).id, qualifier}] = std::move(cell);
    return absl::OkStatus();
  }

  absl::Status Add(const std::string& family, const std::string& qualifier, Timestamp timestamp, int64_t input) {
    Column& column = ColumnOf(family, qualifier);
    if (const auto found = column.versions.find(timestamp); found != column.versions.end()) {
      ASSIGN_OR_RETURN(const int64_t state, DecodeCounter(found->second.value));
      input = Fold(FamilyOf(family).aggregate, state, input);
    }
    const auto cell = std::make_shared<Cell>(Cell{.value = EncodeCounter(input)});
    column.Write(timestamp, cell->value, cell);
    return absl::OkStatus();
  }

  const Schema& schema_;
  Timestamp horizon_;
  Timestamp server_time_;
  std::map<ColumnName, Column> columns_;
  std::vector<Tombstone> wide_tombstones_;  // Of the row or of families.
  std::map<ColumnName, std::shared_ptr<Cell>> modified_;
  ByteCount copied_ = 0;  // By Modify.
};

}  // namespace

bool MayUncover(const RowChange& change) {
  const auto uncovers = [](const Mutation& mutation) {
    const auto* cells = std::get_if<DeleteCells>(&mutation);
    return cells != nullptr && MayUncover(*cells);
  };
  return std::ranges::any_of(change.mutations, uncovers) || std::ranges::any_of(change.otherwise, uncovers);
}

bool NeedsRead(const RowChange& change) {
  const auto reads = [](const Mutation& mutation) {
    return std::visit(
        Overloaded{[](const SetCell&) { return false; }, [](const DeleteFamily&) { return false; },
                   [](const DeleteRow&) { return false; }, [](const DeleteCells& cells) { return MayUncover(cells); },
                   [](const auto&) { return true; }},
        mutation);
  };
  return change.condition || change.predicate || std::ranges::any_of(change.mutations, reads);
}

absl::StatusOr<Resolution> Resolve(const RowChange& change, const Schema& schema, const Basis& basis, Stamp stamp,
                                   Timestamp server_time) {
  TT_CHECK(server_time >= 0);
  server_time -= server_time % change.granularity.value_or(1);
  Draft draft(basis.schema ? *basis.schema : schema, basis, server_time);
  for (const Mutation& mutation : basis.matched ? change.mutations : change.otherwise) {
    RETURN_IF_ERROR(std::visit(draft, mutation));
  }
  Resolution resolution{{change.row, stamp}, {basis.matched}};
  draft.MoveInto(resolution);
  return resolution;
}

}  // namespace tabletop::storage
