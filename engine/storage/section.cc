#include "engine/storage/section.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/storage/block.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/packing.h"

namespace tabletop::storage {
namespace {

constexpr ByteCount kPreloadStep = 4 * kMiB;

bool Ascends(const Key& before, std::string_view first_row, const Key& last) {
  return !first_row.empty() && before.row <= first_row && first_row <= last.row && before < last;
}

}  // namespace

Task<absl::StatusOr<Window>> Window::Read(Source& source, ByteCount start, ByteCount end, Counters& counters) {
  ++counters.file_reads;
  CO_ASSIGN_OR_RETURN(std::string bytes, co_await source.Read(start, end - start));
  counters.bytes_read += bytes.size();
  if (bytes.size() != end - start) {
    co_return absl::DataLossError(
        fmt::format("a read of the SSTable's bytes {} to {} gave {} bytes", start, end, bytes.size()));
  }
  co_return Window{start, std::move(bytes)};
}

absl::StatusOr<std::unique_ptr<Section>> Section::Open(SectionIndex index, ByteCount limit, Stamp last_stamp,
                                                       Source& source, Cache& cache) {
  std::unique_ptr<Section> section(new Section(std::move(index), last_stamp, source, cache));
  ASSIGN_OR_RETURN(section->bounds_, Block::Parse(std::move(section->index_.bounds)));
  BlockReader bounds(section->bounds_);
  section->extents_.reserve(section->index_.block_ends.size());
  ByteCount start = section->index_.start;
  for (const ByteCount end : std::exchange(section->index_.block_ends, {})) {
    const bool has_first = bounds.Next();
    const std::string_view first_row = bounds.entry().key.row;
    if (!has_first || !bounds.Next() || end <= start || end > limit ||
        !Ascends(section->KeyBefore(section->extents_.size()), first_row, bounds.entry().key)) {
      return absl::DataLossError("the SSTable's directory does not match its blocks");
    }
    section->extents_.push_back({first_row, bounds.entry().key, start, end});
    start = end;
  }
  const std::vector<Extent>& extents = section->extents_;
  section->last_rows_ = RowIndex(extents.size(), [&](size_t block) { return extents[block].last.row; });
  section->slots_ = std::vector<RecentBlocks::Slot>(extents.size());
  return section;
}

Section::~Section() {
  for (RecentBlocks::Slot& slot : slots_) cache_.blocks().Evict(slot);
  cache_.rows().EvictSection(id_);
}

Task<absl::Status> Section::Preload(const Window& read) {
  if (!index_.in_memory) {
    for (size_t block = 0; read.start == 0 && block < extents_.size(); ++block) {
      if (auto parsed = ParseBlock(block, read); parsed.ok()) cache_.blocks().Insert(slots_[block], *std::move(parsed));
    }
    co_return absl::OkStatus();
  }
  Window more;
  const Window* window = &read;
  for (const Extent& extent : extents_) {
    if (!window->Holds(extent.start, extent.end)) {
      const ByteCount end = std::clamp(extent.start + kPreloadStep, extent.end, extents_.back().end);
      CO_ASSIGN_OR_RETURN(more, co_await Window::Read(source_, extent.start, end, cache_.counters()));
      window = &more;
    }
    resident_.push_back(ParseBlock(resident_.size(), *window).value_or(nullptr));
  }
  co_return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Block>> Section::ParseBlock(size_t block, const Window& window) const {
  const Extent& extent = extents_[block];
  ASSIGN_OR_RETURN(std::string unpacked, Unpack(window.View(extent.start, extent.end), extent.start));
  const Block::Outline outline{KeyBefore(block), extent.first_row, extent.last};
  return Block::Parse(std::move(unpacked), &outline);
}

size_t Section::BlocksBefore(std::string_view row) const {
  return last_rows_.CountBefore(row, [this](size_t block) { return extents_[block].last.row; });
}

bool Section::MayHold(uint64_t row_hash) const {
  if (!index_.filter || FilterMayHold(*index_.filter, row_hash)) return true;
  ++cache_.counters().bloom_skips;
  return false;
}

std::span<const Landmark> Section::LandmarksWithin(const KeyRange& range) const {
  const std::vector<Landmark>& all = index_.landmarks;
  const auto first = std::ranges::lower_bound(all, range.start, {}, &Landmark::row);
  const auto inside = [&](const Landmark& landmark) { return !range.EndsBefore(landmark.row); };
  return {first, std::partition_point(first, all.end(), inside)};
}

ByteCount Section::PositionAfter(const Landmark& landmark) const {
  return &landmark == &index_.landmarks.back() ? index_.data_bytes : std::next(&landmark)->position;
}

ByteCount Section::BytesWithin(const KeyRange& range) const {
  const std::span<const Landmark> landmarks = LandmarksWithin(range);
  return landmarks.empty() ? 0 : PositionAfter(landmarks.back()) - landmarks.front().position;
}

void Section::Sample(const KeyRange& range, std::vector<RowSample>& samples) const {
  for (const Landmark& landmark : LandmarksWithin(range)) {
    samples.push_back({landmark.row, PositionAfter(landmark) - landmark.position});
  }
}

}  // namespace tabletop::storage
