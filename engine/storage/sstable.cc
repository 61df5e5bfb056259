#include "engine/storage/sstable.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/codec.h"
#include "engine/storage/block.h"
#include "engine/storage/bloom_filter.h"

namespace tabletop::storage {
namespace {

// A round trip costs more than this many bytes do.
constexpr ByteCount kFirstRead = 64 * kKiB;

}  // namespace

Task<absl::StatusOr<std::shared_ptr<const Sstable>>> Sstable::Open(std::unique_ptr<Source> source, BlockCache& cache) {
  const std::shared_ptr<Sstable> sstable(new Sstable(std::move(source), cache));
  const ByteCount size = sstable->file_size();
  ByteCount start = size - std::min(size, kFirstRead);
  CO_ASSIGN_OR_RETURN(std::string tail, co_await sstable->Read(start, size));
  CO_ASSIGN_OR_RETURN(const ByteCount directory_offset, ParseFooter(tail, size));
  if (directory_offset < start) {
    CO_ASSIGN_OR_RETURN(std::string head, co_await sstable->Read(directory_offset, start));
    tail = std::move(head) + tail;
    start = directory_offset;
  }
  const std::string_view packed(tail.data() + (directory_offset - start), size - kFooterSize - directory_offset);
  CO_RETURN_IF_ERROR(sstable->ParseDirectory(packed, directory_offset));

  for (size_t index = 0; start == 0 && index < sstable->extents_.size(); ++index) {
    // A damaged block is left for the read that needs it to report, so that the other rows can be served.
    if (auto block = sstable->ParseBlock(index, tail, 0); block.ok()) {
      cache.Insert(sstable->slots_[index], *std::move(block));
    }
  }
  co_return sstable;
}

Sstable::~Sstable() {
  for (BlockCache::Slot& slot : slots_) cache_.Evict(slot);
}

absl::Status Sstable::ParseDirectory(std::string_view packed, ByteCount offset) {
  ASSIGN_OR_RETURN(const std::string bytes, Unpack(packed, offset));
  ASSIGN_OR_RETURN(directory_, Decode<Directory>(bytes));
  ASSIGN_OR_RETURN(bounds_, Block::Parse(std::move(directory_.bounds)));
  BlockReader bounds(bounds_);
  extents_.reserve(directory_.block_ends.size());
  ByteCount start = 0;
  for (const ByteCount end : std::exchange(directory_.block_ends, {})) {
    const bool has_first = bounds.Next();
    const std::string_view first_row = bounds.entry().key.row;
    if (!has_first || !bounds.Next() || end <= start || end > offset) {
      return absl::DataLossError("the SSTable's directory does not match its blocks");
    }
    extents_.push_back({first_row, bounds.entry().key, start, end});
    start = end;
  }
  slots_ = std::vector<BlockCache::Slot>(extents_.size());
  return absl::OkStatus();
}

Task<absl::StatusOr<std::string>> Sstable::Read(ByteCount start, ByteCount end) const {
  CO_ASSIGN_OR_RETURN(std::string bytes, co_await source_->Read(start, end - start));
  if (bytes.size() != end - start) {
    co_return absl::DataLossError(
        fmt::format("a read of the SSTable's bytes {} to {} gave {} bytes", start, end, bytes.size()));
  }
  co_return bytes;
}

absl::StatusOr<std::shared_ptr<const Block>> Sstable::ParseBlock(size_t index, std::string_view bytes,
                                                                 ByteCount offset) const {
  const Extent& extent = extents_[index];
  const std::string_view packed = bytes.substr(extent.start - offset, extent.end - extent.start);
  ASSIGN_OR_RETURN(std::string unpacked, Unpack(packed, extent.start));
  return Block::Parse(std::move(unpacked));
}

bool Sstable::MayHold(uint64_t row_hash) const { return FilterMayHold(directory_.filter, row_hash); }

std::span<const Landmark> Sstable::LandmarksWithin(const KeyRange& range) const {
  const std::vector<Landmark>& all = directory_.landmarks;
  const auto first = std::ranges::lower_bound(all, range.start, {}, &Landmark::row);
  const auto inside = [&](const Landmark& landmark) { return !range.EndsBefore(landmark.row); };
  return {first, std::partition_point(first, all.end(), inside)};
}

ByteCount Sstable::PositionAfter(const Landmark& landmark) const {
  return &landmark == &directory_.landmarks.back() ? directory_.data_bytes : std::next(&landmark)->position;
}

ByteCount Sstable::BytesWithin(const KeyRange& range) const {
  const std::span<const Landmark> landmarks = LandmarksWithin(range);
  return landmarks.empty() ? 0 : PositionAfter(landmarks.back()) - landmarks.front().position;
}

std::vector<RowSample> Sstable::Sample(const KeyRange& range) const {
  std::vector<RowSample> samples;
  for (const Landmark& landmark : LandmarksWithin(range)) {
    samples.push_back({landmark.row, PositionAfter(landmark) - landmark.position});
  }
  return samples;
}

}  // namespace tabletop::storage
