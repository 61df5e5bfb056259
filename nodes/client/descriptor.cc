#include "nodes/client/descriptor.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "nodes/client/entry.h"

namespace tabletop::client {
namespace {

constexpr char kDescriptorFormat = 1;

}  // namespace

Descriptor Descriptor::Fresh(TableId table, std::string_view table_name, TabletId id, KeyRange range) {
  return {.table = table, .table_name = std::string(table_name), .id = id, .range = std::move(range), .version = 1};
}

Descriptor Descriptor::Sharing(TableId table, std::string_view table_name, TabletId id, const Descriptor& source) {
  Descriptor tablet = Fresh(table, table_name, id, source.range);
  tablet.sstables = source.OwnSstables();
  tablet.flushed = source.flushed;
  tablet.horizon = source.horizon;
  if (source.standing) tablet.standing.emplace();
  return tablet;
}

Descriptor Descriptor::LeftHalf() const {
  TT_CHECK(split_off.has_value());
  Descriptor left = *this;
  left.id = split_off->id;
  left.range = {split_off->start, range.start};
  left.version = split_off->version;
  left.file_floor = 0;
  left.split_off.reset();
  return left;
}

// A file that the two once shared may still hold rows that the other has since deleted, hence OwnSstables. Completions
// are stored in the files, and so come along.
Descriptor Descriptor::Absorbing(const Descriptor& left) const {
  TT_CHECK(left.table == table && left.range.end == range.start && left.redo.empty() && redo.empty());
  Descriptor merged = *this;
  merged.range.start = left.range.start;
  merged.sstables = left.OwnSstables();
  for (SstableRef& ref : OwnSstables()) merged.sstables.push_back(std::move(ref));
  merged.flushed = std::max(flushed, left.flushed);
  merged.horizon = std::max(horizon, left.horizon);
  merged.compacted = std::min(compacted, left.compacted);
  merged.tidy_under.reset();
  if (standing || left.standing) {
    merged.standing = standing.value_or(Standing{});
    merged.standing->Absorb(left.standing.value_or(Standing{}), merged.flushed.time);
  }
  merged.absorbed = {left.id, left.row()};
  return merged;
}

std::vector<SstableRef> Descriptor::OwnSstables() const {
  std::vector<SstableRef> own;
  for (const SstableRef& ref : sstables) {
    if (KeyRange part = ref.range.Intersect(range); !part.empty()) own.push_back({ref.path, std::move(part)});
  }
  return own;
}

std::string Descriptor::Name() const {
  return fmt::format("rows [{}, {}) of table {}", Quote(range.start), range.end.empty() ? "end" : Quote(range.end),
                     Quote(table_name));
}

std::string EncodeDescriptor(const Descriptor& tablet) { return EncodeRecord(tablet, kDescriptorFormat); }

absl::StatusOr<Descriptor> DecodeDescriptor(std::string_view bytes) {
  return DecodeRecord<Descriptor>(bytes, kDescriptorFormat, "a tablet's descriptor");
}

absl::StatusOr<Descriptor> DecodeDescriptor(const Row& row) {
  const Cell* cell = row.Find(kTabletFamily, kDescriptorColumn);
  if (cell == nullptr) return absl::NotFoundError(fmt::format("no tablet is described at {}", Quote(row.key)));
  return DecodeDescriptor(cell->value);
}

bool IsRetired(const Row& row) { return row.Find(kTabletFamily, kDescriptorColumn) == nullptr; }

}  // namespace tabletop::client
