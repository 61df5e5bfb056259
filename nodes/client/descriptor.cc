#include "nodes/client/descriptor.h"

#include <fmt/core.h>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"
#include "engine/runtime/describe.h"

namespace tabletop::client {
namespace {

constexpr char kDescriptorFormat = 1;

}  // namespace

Descriptor Descriptor::Fresh(TableId table, std::string_view table_name, TabletId id, KeyRange range) {
  return {.table = table, .table_name = std::string(table_name), .id = id, .range = std::move(range), .version = 1};
}

Descriptor Descriptor::Sharing(TableId table, std::string_view table_name, TabletId id, const Descriptor& source) {
  Descriptor tablet = Fresh(table, table_name, id, source.range);
  tablet.sstables = source.sstables;
  tablet.flushed = source.flushed;
  tablet.horizon = source.horizon;
  return tablet;
}

Descriptor Descriptor::LeftHalf() const {
  TT_CHECK(split_off.has_value());
  Descriptor left = *this;
  left.id = split_off->id;
  left.range = {split_off->start, range.start};
  left.version = 1;
  left.file_floor = 0;
  left.split_off.reset();
  return left;
}

std::string Descriptor::Name() const {
  return fmt::format("rows [{}, {}) of table {}", Quote(range.start), range.end.empty() ? "end" : Quote(range.end),
                     Quote(table_name));
}

std::string EncodeDescriptor(const Descriptor& tablet) {
  std::string bytes(1, kDescriptorFormat);
  EncodeTo(bytes, tablet);
  return bytes;
}

absl::StatusOr<Descriptor> DecodeDescriptor(std::string_view bytes) {
  if (!bytes.starts_with(kDescriptorFormat)) return absl::DataLossError("a tablet's descriptor has an unknown format");
  return Decode<Descriptor>(bytes.substr(1));
}

absl::StatusOr<Descriptor> DecodeDescriptor(const Row& row) {
  const Cell* cell = row.Find(kTabletFamily, kDescriptorColumn);
  if (cell == nullptr) return absl::NotFoundError(fmt::format("no tablet is described at {}", Quote(row.key)));
  return DecodeDescriptor(cell->value);
}

bool IsRetired(const Row& row) { return row.Find(kTabletFamily, kDescriptorColumn) == nullptr; }

}  // namespace tabletop::client
