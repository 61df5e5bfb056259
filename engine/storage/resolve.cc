#include "engine/storage/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "engine/runtime/overloaded.h"

namespace tabletop::storage {
namespace {

// Such a delete may remove a column's newer versions and leave older ones.
bool SparesOlderVersions(const DeleteCells& cells) { return cells.range.start > 0; }

// A row as one change's mutations leave it, step by step, and the edit that has the same effect in one step. It
// views the row and the change, and copies a value only to modify it or to put it in the edit.
class Draft {
 public:
  Draft(const Schema& schema, const Row& current, Timestamp server_time) : schema_(schema), server_time_(server_time) {
    for (const Cell& cell : current.cells) {
      ColumnOf(cell.family, cell.qualifier).versions[cell.timestamp] = {cell.value};
    }
  }

  absl::Status operator()(const SetCell& set) {
    const Timestamp timestamp = set.timestamp == kServerTime ? server_time_ : set.timestamp;
    ColumnOf(set.family, set.qualifier).Write(timestamp, set.value);
    return absl::OkStatus();
  }

  absl::Status operator()(const DeleteCells& cells) {
    Column& column = ColumnOf(cells.family, cells.qualifier);
    // Versions that the family's limit has pushed out may still be stored, and must not come back into view.
    if (SparesOlderVersions(cells) && column.full()) {
      const Timestamp oldest_kept = column.versions.begin()->first;
      if (oldest_kept > 0) column.Delete({0, oldest_kept});
    }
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
      value = EncodeCounter(static_cast<int64_t>(static_cast<uint64_t>(count) + increment.amount));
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

  absl::Status operator()(const auto&) { return absl::UnimplementedError("aggregates"); }

  void MoveInto(Resolution& resolution) {
    RowEdit& edit = resolution.edit;
    edit.tombstones = std::move(wide_tombstones_);
    for (auto& [name, column] : columns_) {
      const auto [family, qualifier] = name;
      for (const auto [end, start] : column.deleted) {
        edit.tombstones.push_back({family, std::string(qualifier), {start, end}});
      }
      for (const auto& [timestamp, version] : column.versions) {
        if (!version.written) continue;
        edit.puts.push_back({family, std::string(qualifier), timestamp, std::string(version.value)});
      }
    }
    for (auto& [name, cell] : modified_) resolution.result.cells.push_back(std::move(*cell));
  }

 private:
  using ColumnName = std::pair<FamilyId, std::string_view>;

  struct Version {
    std::string_view value;
    bool written = false;            // By this change.
    std::shared_ptr<Cell> modified;  // Holds the value, if an Increment or an Append made it.
  };

  struct Column {
    uint32_t max_versions = 0;
    std::map<Timestamp, Version> versions;
    std::map<Timestamp, Timestamp> deleted;  // From end to start: two tombstones with one end would have one key.

    bool full() const { return max_versions != 0 && versions.size() >= max_versions; }

    std::optional<std::pair<Timestamp, Version>> Newest() const {
      if (versions.empty()) return std::nullopt;
      return *versions.rbegin();
    }

    void Write(Timestamp timestamp, std::string_view value, std::shared_ptr<Cell> modified = {}) {
      const bool was_full = full();
      const bool added = versions.insert_or_assign(timestamp, Version{value, true, std::move(modified)}).second;
      if (was_full && added) versions.erase(versions.begin());
    }

    void Delete(TimeRange range) {
      versions.erase(versions.lower_bound(range.start),
                     range.end == 0 ? versions.end() : versions.lower_bound(range.end));
      Timestamp& start = deleted.try_emplace(range.end, range.start).first->second;
      start = std::min(start, range.start);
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
    column.max_versions = family.max_versions;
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
      if (copied_ > kMaxChangeSize) {
        return absl::FailedPreconditionError(fmt::format(
            "the change would rewrite more than {} of values; use several changes", FormatBytes(kMaxChangeSize)));
      }
      cell = std::make_shared<Cell>(family, qualifier, std::max(server_time_, timestamp), std::string(newest.value));
    }
    if (const absl::Status status = modify(cell->value); !status.ok()) {
      return {status.code(), fmt::format("column {}:{}: {}", family, Quote(qualifier), MessageOf(status))};
    }
    column.Write(cell->timestamp, cell->value, cell);
    modified_[{FamilyOf(family).id, qualifier}] = std::move(cell);
    return absl::OkStatus();
  }

  const Schema& schema_;
  Timestamp server_time_;
  std::map<ColumnName, Column> columns_;
  std::vector<Tombstone> wide_tombstones_;  // Of the row or of families.
  std::map<ColumnName, std::shared_ptr<Cell>> modified_;
  ByteCount copied_ = 0;  // By Modify.
};

}  // namespace

bool NeedsRead(const RowChange& change, const Schema& schema) {
  const auto reads = [&](const Mutation& mutation) {
    if (const auto* cells = std::get_if<DeleteCells>(&mutation)) {
      return SparesOlderVersions(*cells) && schema.Find(cells->family)->max_versions != 0;
    }
    return std::holds_alternative<Increment>(mutation) || std::holds_alternative<Append>(mutation);
  };
  return change.condition || std::ranges::any_of(change.mutations, reads);
}

ReadOptions ReadNeeded(const RowChange& change) {
  ReadOptions options{.max_versions = 1};
  const auto need = [&](const std::string& family) {
    if (std::ranges::count(options.families, family) == 0) options.families.push_back(family);
  };
  const Overloaded note{[&](const Increment& increment) { need(increment.family); },
                        [&](const Append& append) { need(append.family); },
                        [&](const DeleteCells& cells) {
                          if (!SparesOlderVersions(cells)) return;
                          need(cells.family);
                          options.max_versions = 0;
                        },
                        [](const auto&) {}};
  if (change.condition) need(change.condition->family);
  for (const Mutation& mutation : change.mutations) std::visit(note, mutation);
  for (const Mutation& mutation : change.otherwise) std::visit(note, mutation);
  return options;
}

absl::StatusOr<Resolution> Resolve(const RowChange& change, const Schema& schema, const Row& current, Stamp stamp,
                                   Timestamp server_time) {
  TT_CHECK(server_time >= 0);
  const bool matched = !change.condition || change.condition->Holds(current);
  Draft draft(schema, current, server_time);
  for (const Mutation& mutation : matched ? change.mutations : change.otherwise) {
    RETURN_IF_ERROR(std::visit(draft, mutation));
  }
  Resolution resolution{{change.row, stamp}, {matched}};
  draft.MoveInto(resolution);
  return resolution;
}

}  // namespace tabletop::storage
